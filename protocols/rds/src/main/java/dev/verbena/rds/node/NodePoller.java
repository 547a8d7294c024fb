package dev.verbena.rds.node;

import dev.verbena.runtime.Backoff;
import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Poller;
import dev.verbena.runtime.SharedPoller;
import dev.verbena.runtime.Signal;
import dev.verbena.runtime.Timer;
import dev.verbena.runtime.WorkSource;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * A node's lock, and its work. A thread that waits on a socket does that work, and the node's own
 * thread does when none has come for a while.
 */
public final class NodePoller {
  /** How long an acknowledgement may wait for a message to ride with. */
  private static final long ACKNOWLEDGEMENT_DELAY_NS = 1_000_000;

  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  private final Node node;
  private final ReentrantLock lock = new ReentrantLock();
  private final SharedPoller shared = new SharedPoller(new Source());
  private final Timer timer = new Timer(EventLoop.shared(), this::timeUp);
  private volatile boolean tickDue;

  // Guarded by the lock.
  private boolean tickedSinceArrival = true;

  NodePoller(Node node) {
    this.node = node;
  }

  public void lock() {
    Backoff.lock(lock);
  }

  public void unlock() {
    lock.unlock();
  }

  /** Returns whether the caller is the one thread that can be asleep on the carrier. */
  public boolean isRunner() {
    return shared.isRunner();
  }

  /** Asks for a tick soon. Any thread may call it, with or without the lock. */
  public void wake() {
    tickDue = true;
    shared.wake();
  }

  /** Does the node's work once, unless another thread is doing it. */
  public void poll() {
    shared.poll();
  }

  /**
   * Waits, with the lock held before and after, and returns whether the condition came true. The
   * condition is also tested without the lock, as a hint.
   */
  public boolean await(BooleanSupplier ready, Signal changed, long timeoutNs)
      throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    long startNs = timeoutNs == Poller.FOREVER ? 0 : System.nanoTime();
    for (long leftNs = timeoutNs; ; ) {
      boolean inTime;
      unlock();
      try {
        inTime = shared.await(changed, ready, leftNs);
      } finally {
        lock();
      }
      if (!inTime || ready.getAsBoolean()) {
        return ready.getAsBoolean();
      }
      leftNs = timeoutNs == Poller.FOREVER ? timeoutNs : timeoutNs - (System.nanoTime() - startNs);
    }
  }

  void start() {
    tickDue = true;
    shared.startThread("verbena-rds", true);
  }

  void stop() {
    shared.close();
    shared.awaitThread(STOP_TIMEOUT);
    timer.cancel();
  }

  /** If no thread is on the carrier, one that polls will be soon. */
  private void timeUp() {
    tickDue = true;
    node.carrier().source().wakeUp();
  }

  private final class Source implements WorkSource {
    @Override
    public boolean poll() {
      lock();
      try {
        if (node.isStopped()) {
          return false;
        }
        boolean busy = node.carrier().source().poll();
        if (busy && tickedSinceArrival) {
          tickedSinceArrival = false;
          timer.fireWithin(ACKNOWLEDGEMENT_DELAY_NS);
        }
        if (tickDue || (!busy && !tickedSinceArrival && shared.isOwnThread())) {
          tickDue = false;
          tickedSinceArrival = true;
          timer.fireWithin(node.tick());
        }
        return busy;
      } finally {
        unlock();
      }
    }

    @Override
    public void await(long timeoutNs) {
      if (!tickDue) {
        node.carrier().source().await(timeoutNs);
      }
    }

    @Override
    public void wakeUp() {
      node.carrier().source().wakeUp();
    }

    @Override
    public boolean isInUse() {
      return lock.isLocked();
    }
  }
}
