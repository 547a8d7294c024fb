package dev.verbena.sdp.stream;

import dev.verbena.core.support.Spin;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Something that threads and selectors wait for. Events are bits, those of a selection key first.
 */
public abstract class Pollable {
  /** The timeout that never runs out. */
  public static final long FOREVER = Long.MAX_VALUE;

  /** How long a waiting thread polls before it sleeps. */
  public static final long SPIN_NS =
      1000 * Long.getLong("verbena.sdp.spinMicros", Spin.WAKE_UP_NS / 1000);

  private final Spin spin = new Spin();
  private final List<Thread> sleepers = new ArrayList<>();
  private volatile boolean anySleepers;
  private volatile Runnable[] watchers = new Runnable[0];

  /** Converts a socket's timeout, where 0 is none. */
  public static long timeoutNs(int millis) {
    return millis == 0 ? FOREVER : TimeUnit.MILLISECONDS.toNanos(millis);
  }

  /** Does the work that is waiting, and returns those of the events that hold. */
  public abstract int poll(int events);

  /**
   * Asks for a signal at the next change. Call it when a poll has found nothing.
   *
   * @return true if it is safe to sleep; false if the caller must poll again
   */
  public boolean rest(int events) {
    return poll(events) == 0;
  }

  /** Returns whether polling finds changes much sooner than a signal brings them. */
  public boolean rewardsSpinning() {
    return false;
  }

  /** Adds something to run at each signal. It must not block. */
  public final synchronized void watch(Runnable watcher) {
    watchers = Stream.concat(Stream.of(watchers), Stream.of(watcher)).toArray(Runnable[]::new);
  }

  /** Undoes {@link #watch}. */
  public final synchronized void unwatch(Runnable watcher) {
    watchers = Stream.of(watchers).filter(each -> each != watcher).toArray(Runnable[]::new);
  }

  /** Tells those who wait that something may have changed. */
  public final void signal() {
    if (anySleepers) {
      synchronized (this) {
        for (int i = 0; i < sleepers.size(); i++) {
          LockSupport.unpark(sleepers.get(i));
        }
      }
    }
    for (Runnable watcher : watchers) {
      watcher.run();
    }
  }

  /**
   * Waits for one of the events, and returns false if the time runs out. As with the JDK's sockets,
   * an interrupt ends the wait of a virtual thread alone; a channel ends the others' by closing.
   */
  public final boolean await(int events, long timeoutNs) throws InterruptedIOException {
    long start = System.nanoTime();
    if (rewardsSpinning()) {
      for (int round = 1; spin.again(round, start, SPIN_NS, timeoutNs); round++) {
        if (poll(events) != 0) {
          return true;
        }
      }
    }
    return sleep(events, start, timeoutNs);
  }

  /** As {@link #await}, with no spin first. */
  final boolean sleep(int events, long start, long timeoutNs) throws InterruptedIOException {
    Thread thread = Thread.currentThread();
    boolean interrupted = false;
    setSleeping(thread, true);
    try {
      while (poll(events) == 0) {
        long leftNs = timeoutNs - (System.nanoTime() - start);
        if (leftNs <= 0) {
          return false;
        } else if (thread.isVirtual() && thread.isInterrupted()) {
          throw new InterruptedIOException("Interrupted");
        }
        interrupted |= !thread.isVirtual() && Thread.interrupted();
        if (rest(events)) {
          if (timeoutNs == FOREVER) {
            LockSupport.park(this);
          } else {
            LockSupport.parkNanos(this, leftNs);
          }
        }
      }
      return true;
    } finally {
      setSleeping(thread, false);
      if (interrupted) {
        thread.interrupt();
      }
    }
  }

  private synchronized void setSleeping(Thread thread, boolean sleeping) {
    if (sleeping) {
      sleepers.add(thread);
    } else {
      sleepers.remove(thread);
    }
    anySleepers = !sleepers.isEmpty();
  }
}
