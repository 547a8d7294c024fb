package dev.verbena.ibverbs;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for the card to do something that takes it microseconds and that it does not signal. */
final class Patience {
  private static final long PAUSE_NS = 50_000;

  private Patience() {}

  /** Returns whether the condition came true in time. An interrupt is kept for the caller. */
  static boolean await(BooleanSupplier condition, long timeoutNs) {
    long start = System.nanoTime();
    boolean interrupted = false;
    try {
      while (!condition.getAsBoolean()) {
        if (System.nanoTime() - start >= timeoutNs) {
          return false;
        }
        LockSupport.parkNanos(PAUSE_NS);
        interrupted |= Thread.interrupted();
      }
      return true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
