package dev.verbena.soft;

import java.util.concurrent.locks.LockSupport;

/** Waiting for another thread's short job: spin, then yield, then nap. */
public final class Backoff {
  private static final int SPINS = 200;
  private static final int YIELDS = 50;
  private static final long NAP_NS = 50_000;

  private Backoff() {}

  /** Pauses once. Start with round 0, and pass each result to the next call. */
  @SuppressWarnings("ThreadPriorityCheck") // The other thread may be waiting for this very core.
  public static int pause(int round) {
    if (round < SPINS) {
      Thread.onSpinWait();
    } else if (round < SPINS + YIELDS) {
      Thread.yield();
    } else {
      LockSupport.parkNanos(NAP_NS);
      return round;
    }
    return round + 1;
  }
}
