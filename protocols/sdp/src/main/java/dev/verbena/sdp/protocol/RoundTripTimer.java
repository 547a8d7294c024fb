package dev.verbena.sdp.protocol;

/** Times one message at a time, and keeps the least time, which has the least queueing in it. */
final class RoundTripTimer {
  private static final long NONE = Long.MAX_VALUE;

  private final Verbs clock;
  private long timed = NONE;
  private long startNs;
  private long leastNs = NONE;

  RoundTripTimer(Verbs clock) {
    this.clock = clock;
  }

  void sent(long number) {
    // Nothing depends on how short a short path is, so the clock is then left alone.
    if (timed == NONE && leastNs >= Layout.SHORT_PATH_NS) {
      timed = number;
      startNs = clock.nowNs();
    }
  }

  /** Notes that the messages up to this number have been answered. */
  void answered(long number) {
    if (number >= timed) {
      timed = NONE;
      leastNs = Math.min(leastNs, clock.nowNs() - startNs);
    }
  }

  /** Returns the round trip in units of {@link Layout#SHORT_PATH_NS}; 0 until it is known. */
  long length() {
    return leastNs == NONE ? 0 : leastNs / Layout.SHORT_PATH_NS;
  }
}
