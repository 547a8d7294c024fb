package dev.verbena.harness;

import java.lang.management.ManagementFactory;

/** Counts what all threads allocate. */
public final class Garbage {
  private static final com.sun.management.ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(com.sun.management.ThreadMXBean.class);

  /** Some operations. */
  public interface Round {
    void run() throws Exception;
  }

  private Garbage() {}

  /** Fails unless, once compiled, a round allocates under a byte for each of its operations. */
  public static void assertNone(int operations, Round round) throws Exception {
    long least = Long.MAX_VALUE;
    // On a busy machine, threads that meet at a lock allocate in many rounds.
    long endNs = System.nanoTime() + Waits.PATIENCE.toNanos();
    while (least >= operations && System.nanoTime() - endNs < 0) {
      long before = THREADS.getTotalThreadAllocatedBytes();
      round.run();
      least = Math.min(least, THREADS.getTotalThreadAllocatedBytes() - before);
    }
    if (least >= operations) {
      throw new AssertionError(operations + " operations allocated " + least + " bytes");
    }
  }
}
