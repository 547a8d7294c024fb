package dev.verbena.runtime;

import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads that wait for one kind of change. It needs no lock around it: change the state, then
 * call {@link #signalAll}. Waiting allocates only when more threads wait than ever before.
 */
public final class Signal {
  private static final Thread[] NONE = {};

  // Guarded by this; oldest first.
  private Thread[] threads = NONE;
  private volatile int count;

  /** Set while a waiting thread sleeps on a source, where an unpark would not reach it. */
  volatile @Nullable WorkSource sleepingOn;

  public Signal() {}

  /** Has each waiting thread test its condition again. With none it costs a fence. */
  public void signalAll() {
    VarHandle.fullFence();
    WorkSource source = sleepingOn;
    if (source != null) {
      source.wakeUp();
    }
    if (count == 1) {
      signalOldest();
    } else if (count > 1) {
      synchronized (this) {
        for (int i = 0; i < count; i++) {
          LockSupport.unpark(threads[i]);
        }
      }
    }
  }

  /**
   * Sleeps until a condition holds, and returns false if the time runs out first. Where the change
   * comes from a completion queue, use {@link SharedPoller#await}, which saves a wake-up.
   */
  public boolean await(BooleanSupplier condition, long timeoutNs) throws InterruptedException {
    if (condition.getAsBoolean()) {
      return true;
    }
    long startNs = System.nanoTime();
    add();
    try {
      while (!condition.getAsBoolean()) {
        if (!park(startNs, timeoutNs)) {
          return false;
        }
      }
      return true;
    } finally {
      remove();
    }
  }

  /** Parks once, or returns false if no time is left. */
  boolean park(long startNs, long timeoutNs) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    long elapsedNs = System.nanoTime() - startNs;
    if (timeoutNs == Poller.FOREVER) {
      LockSupport.park(this);
    } else if (elapsedNs < timeoutNs) {
      LockSupport.parkNanos(this, timeoutNs - elapsedNs);
    }
    return elapsedNs < timeoutNs;
  }

  /** Returns whether there was a thread to signal. */
  boolean signalOldest() {
    if (count == 0) {
      return false;
    }
    Thread oldest;
    synchronized (this) {
      oldest = count == 0 ? null : threads[0];
    }
    LockSupport.unpark(oldest);
    return oldest != null;
  }

  int size() {
    return count;
  }

  synchronized void add() {
    int size = count;
    if (size == threads.length) {
      threads = Arrays.copyOf(threads, Math.max(2, 2 * size));
    }
    threads[size] = Thread.currentThread();
    count = size + 1;
  }

  @SuppressWarnings("NullAway") // Cells from count on are never read.
  synchronized void remove() {
    int last = count - 1;
    int index = 0;
    while (threads[index] != Thread.currentThread()) {
      index++;
    }
    System.arraycopy(threads, index + 1, threads, index, last - index);
    threads[last] = null;
    count = last;
  }
}
