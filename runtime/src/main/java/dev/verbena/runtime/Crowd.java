package dev.verbena.runtime;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Many virtual threads that wait on one {@link SharedPoller}, whose own thread then does all the
 * polling: passing the lead among them would cost more than their work.
 *
 * <p>A timed park costs a virtual thread twice as much as a plain one. So each wait starts with a
 * plain park, and one timer ends all of those.
 */
final class Crowd implements Runnable {
  static final int LEAST_THREADS = 8;

  /** The longest plain park. A wait has two at most. */
  static final long PARK_NS = 100_000_000;

  private static final int PAUSES_PER_WORK = 4;
  private static final int MOST_PAUSES = 100;

  private final Signal parked = new Signal();
  private final Timer timer = new Timer(EventLoop.shared(), this);
  private volatile boolean timerSet;
  private volatile boolean present;

  // The polling thread's own.
  private int pauses;
  private int idlePolls;

  int size() {
    return parked.size();
  }

  /** Waits until the condition holds or for a short time, and returns whether it holds. */
  boolean await(Signal changed, BooleanSupplier condition) {
    if (!present) {
      present = true;
    }
    changed.add();
    parked.add();
    try {
      if (!timerSet) {
        timerSet = true;
        timer.fireWithin(PARK_NS);
      }
      // The first park may only use up an earlier unpark.
      for (int parks = 0; parks < 2 && timerSet && !condition.getAsBoolean(); parks++) {
        LockSupport.park(this);
      }
      return condition.getAsBoolean();
    } finally {
      parked.remove();
      changed.remove();
    }
  }

  @Override
  public void run() {
    timerSet = false;
    parked.signalAll();
  }

  /** Says that a poll has found work. */
  void worked() {
    if (present) {
      idlePolls = 0;
      pauses = Math.min(pauses + PAUSES_PER_WORK, MOST_PAUSES);
      Contention.note(EventLoop.nowNs());
    }
  }

  /**
   * Pauses after a poll that found nothing, and returns false if it is time to sleep instead. A
   * sleep arms every connection, and each then costs a wake-up.
   */
  boolean pause() {
    if (pauses == 0) {
      present = false;
      return false;
    }
    pauses--;
    PolledWait.pause(idlePolls++);
    return true;
  }
}
