package dev.verbena.runtime;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A virtual thread's wait for something that can be polled, where many of them wait very often.
 *
 * <p>Waking each through the kernel then costs more than all of their work. So one thread polls for
 * all of them, as long as there are many and their waits are short. One thread at a time uses an
 * instance.
 */
public abstract class PolledWait {
  /** The longest that a wait is polled for. */
  public static final long LIMIT_NS = 10_000_000;

  /** It pays with so many waits in {@link #LIMIT_NS}, by so many threads. */
  private static final int LEAST_WAITS = 200;

  private static final int LEAST_THREADS = 32;

  /** After so many polls in a row have found nothing, the poller pauses between them. */
  private static final int MOST_YIELDS = 8;

  private static final long PAUSE_NS = 20_000;

  // Hints, for which races do no harm.
  private static long period;
  private static int waits;
  private static int threads;
  private static boolean crowded;

  // Guarded by the class.
  private static @Nullable PolledWait arrivals;
  private static boolean polling;

  private long seenInPeriod;
  private long endNs;
  private boolean over;
  private @Nullable PolledWait next;
  private volatile @Nullable Thread waiter;

  /** Returns whether the wait is over. Another thread calls it. */
  protected abstract boolean isOver();

  /**
   * Waits until it is over, for at most about {@link #LIMIT_NS}, or not at all if that is better.
   *
   * @param pollable whether polling can see the end of this wait; if not, it is only counted
   * @return whether it was seen to be over
   */
  public final boolean await(long timeoutNs, boolean pollable) {
    long nowNs = EventLoop.nowNs();
    // It is still listed after an interrupt.
    if (!countWait(nowNs) || !pollable || timeoutNs < 2 * LIMIT_NS || waiter != null) {
      return false;
    }
    endNs = nowNs + LIMIT_NS;
    Thread self = Thread.currentThread();
    waiter = self;
    add(this);
    while (waiter != null && !self.isInterrupted()) {
      LockSupport.park();
    }
    return waiter == null && over;
  }

  /** Returns whether the last period had many waits of many threads. */
  private boolean countWait(long nowNs) {
    long current = nowNs / LIMIT_NS;
    if (current != period) {
      crowded = current == period + 1 && waits >= LEAST_WAITS && threads >= LEAST_THREADS;
      period = current;
      waits = 0;
      threads = 0;
    }
    // Only a thread that waited just now counts: the others' waits would run to the limit.
    boolean brief = current - seenInPeriod <= 2;
    if (brief) {
      waits++;
      threads += current == seenInPeriod ? 0 : 1;
    }
    seenInPeriod = current;
    return brief && crowded;
  }

  /** Returns whether waits are being polled for, so that spinning would only take a carrier. */
  static boolean isCrowded() {
    return crowded && EventLoop.nowNs() / LIMIT_NS - period <= 1;
  }

  private static synchronized void add(PolledWait wait) {
    if (!polling) {
      try {
        Workers.shared().execute(POLLER);
      } catch (RuntimeException | Error e) {
        wait.waiter = null;
        throw e;
      }
      polling = true;
    }
    wait.next = arrivals;
    arrivals = wait;
  }

  private static synchronized @Nullable PolledWait takeArrivals(boolean stopIfNone) {
    PolledWait taken = arrivals;
    arrivals = null;
    polling = taken != null || !stopIfNone;
    return taken;
  }

  private static final Runnable POLLER =
      new Runnable() {
        @Override
        public void run() {
          poll();
        }
      };

  private static void poll() {
    PolledWait listed = null;
    for (int idle = 0; ; idle++) {
      boolean last = listed == null && idle > 4 * MOST_YIELDS;
      PolledWait arrived = takeArrivals(last);
      if (last && arrived == null) {
        return;
      }
      while (arrived != null) {
        PolledWait wait = arrived;
        arrived = wait.next;
        wait.next = listed;
        listed = wait;
      }
      long nowNs = EventLoop.nowNs();
      PolledWait rest = listed;
      for (listed = null; rest != null; ) {
        PolledWait wait = rest;
        rest = wait.next;
        boolean over = wait.isOver();
        if (over || nowNs >= wait.endNs) {
          wait.over = over;
          Thread waiter = wait.waiter;
          wait.next = null;
          wait.waiter = null;
          LockSupport.unpark(waiter);
          idle = 0;
        } else {
          wait.next = listed;
          listed = wait;
        }
      }
      pause(idle);
    }
  }

  /** Lets a poller's crowd run, given how many polls in a row have found nothing. */
  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on who runs next.
  static void pause(int idle) {
    if (idle < MOST_YIELDS) {
      Thread.yield();
    } else {
      LockSupport.parkNanos(PAUSE_NS);
    }
  }
}
