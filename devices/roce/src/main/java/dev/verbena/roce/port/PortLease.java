package dev.verbena.roce.port;

import dev.verbena.linux.Watchlist;

/**
 * One device's use of a port. The device's event loop sleeps on the socket, except while one of its
 * queue pairs is being polled: that poll reads for all of them.
 */
public final class PortLease {
  private final Port port;
  private final Watchlist sockets;
  private final long droppedBefore;
  private final Runnable onReadable = this::onReadable;
  private int polled;
  private boolean watched;
  private boolean released;

  PortLease(Port port, Watchlist sockets) {
    this.port = port;
    this.sockets = sockets;
    droppedBefore = port.dropped();
    watch();
  }

  public Port port() {
    return port;
  }

  /** Says that a thread now calls {@link Port#poll} in a loop. */
  public synchronized void beginPolling() {
    polled++;
  }

  /** Undoes one {@link #beginPolling}. */
  public synchronized void endPolling() {
    if (--polled == 0) {
      watch();
    }
  }

  long dropped() {
    return port.dropped() - droppedBefore;
  }

  void release() {
    synchronized (this) {
      released = true;
      sockets.unwatch(port.socket());
    }
    OpenPorts.release(port);
  }

  private synchronized void watch() {
    if (!watched && !released) {
      sockets.watch(port.socket(), onReadable);
      watched = true;
    }
  }

  /** The watch ends only once it has cost a wake-up, so a short poll makes no system call. */
  private synchronized boolean unwatchIfPolled() {
    if (polled > 0 && !released) {
      sockets.unwatch(port.socket());
      watched = false;
    }
    return polled > 0;
  }

  private void onReadable() {
    if (!unwatchIfPolled() && !port.poll()) {
      port.suspectErrors();
    }
  }
}
