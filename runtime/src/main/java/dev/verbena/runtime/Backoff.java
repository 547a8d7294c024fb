package dev.verbena.runtime;

import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * Waits for another thread to leave a short critical section, which sends no wake-up. Use {@link
 * Signal} or {@link SharedPoller} for any longer wait.
 */
public final class Backoff {
  private static final int SPINS = 200;
  private static final long NAP_NS = 20_000;
  private static final long LONGEST_NAP_NS = 1_000_000;

  private Backoff() {}

  /** Pauses once. Start with round 0, and pass each result to the next call. */
  public static int pause(int round) {
    if (round < SPINS) {
      Thread.onSpinWait();
      return round + 1;
    }
    // The other thread has probably lost its core, and may need this one.
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(Math.min(LONGEST_NAP_NS, (round - SPINS) * 2_000L + NAP_NS));
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return Math.min(round + 1, 10 * SPINS);
  }

  /**
   * Polls for a change that nothing signals, such as one made by a card or another process. Returns
   * false if the time runs out. An interrupt is kept for later.
   */
  public static boolean await(BooleanSupplier condition, long timeoutNs) {
    long startNs = System.nanoTime();
    for (int round = 0; !condition.getAsBoolean(); round = pause(round)) {
      if (System.nanoTime() - startNs >= timeoutNs) {
        return false;
      }
    }
    return true;
  }

  /** Spins until a time of {@link System#nanoTime}, which must be microseconds away at most. */
  public static void spinUntil(long timeNs) {
    while (System.nanoTime() - timeNs < 0) {
      Thread.onSpinWait();
    }
  }

  /** Takes a lock whose holders never wait, so that a short spin usually saves a sleep. */
  public static void lock(ReentrantLock lock) {
    for (int round = 0; !lock.tryLock(); round++) {
      if (round == SPINS || lock.hasQueuedThreads()) {
        lock.lock();
        return;
      }
      Thread.onSpinWait();
    }
  }
}
