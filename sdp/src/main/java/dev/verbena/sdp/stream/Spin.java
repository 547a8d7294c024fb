package dev.verbena.sdp.stream;

/** How long a waiting thread polls before it sleeps. */
public final class Spin {
  /**
   * By default, about what it costs to sleep and be woken. With one core it only delays the peer.
   */
  private static final long LIMIT_NS =
      1000
          * Long.getLong(
              "verbena.sdp.spinMicros", Runtime.getRuntime().availableProcessors() > 1 ? 50 : 0);

  /** After this long the peer may be waiting for this very core. */
  private static final long YIELD_AFTER_NS = 10_000;

  private static final int ROUNDS_PER_CLOCK_READ = 8;

  private Spin() {}

  /** Pauses between two polls, and returns whether to go on. Rounds count from 0. */
  @SuppressWarnings("ThreadPriorityCheck")
  public static boolean again(int round, long startNs, long timeoutNs) {
    if ((round + 1) % ROUNDS_PER_CLOCK_READ != 0) {
      Thread.onSpinWait();
      return LIMIT_NS > 0;
    }
    long elapsedNs = System.nanoTime() - startNs;
    if (elapsedNs > YIELD_AFTER_NS) {
      Thread.yield();
    }
    return elapsedNs < Math.min(LIMIT_NS, timeoutNs);
  }
}
