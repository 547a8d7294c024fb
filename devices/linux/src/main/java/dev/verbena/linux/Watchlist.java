package dev.verbena.linux;

import dev.verbena.runtime.Poller;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The descriptors that an event loop sleeps on, and what it does when each has input. */
public final class Watchlist implements Poller {
  private final Epoll epoll = new Epoll();
  private final Epoll.Handler dispatch = this::dispatch;
  private @Nullable Runnable[] handlers = new Runnable[64];

  /** Sets a socket's handler. It may run with nothing to read, and once more after the removal. */
  public synchronized void watch(int fd, Runnable handler) {
    if (fd >= handlers.length) {
      handlers = Arrays.copyOf(handlers, 2 * fd);
    }
    if (handlers[fd] == null) {
      epoll.add(fd);
    }
    handlers[fd] = handler;
  }

  public synchronized void unwatch(int fd) {
    if (fd < handlers.length && handlers[fd] != null) {
      handlers[fd] = null;
      epoll.remove(fd);
    }
  }

  /** Stops watching a socket and closes it. */
  public void close(int fd) {
    unwatch(fd);
    Descriptors.close(fd);
  }

  @Override
  public void close() {
    epoll.close();
  }

  @Override
  public void await(long timeoutNs) {
    epoll.await(Poller.millis(timeoutNs), dispatch);
  }

  @Override
  public void wake() {
    epoll.wake();
  }

  private void dispatch(int fd) {
    Runnable handler;
    synchronized (this) {
      handler = handlers[fd];
    }
    if (handler != null) {
      handler.run();
    }
  }
}
