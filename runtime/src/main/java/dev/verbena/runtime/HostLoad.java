package dev.verbena.runtime;

/**
 * Whether threads that compute, of any process, compete with this one's for its cores. It is
 * learned from the time that spins lose. Its figures are hints, and races on them do no harm.
 */
class HostLoad {
  static final HostLoad SHARED = new HostLoad();

  /** A spin that has not looked at the clock for longer has lost its core to such a thread. */
  static final long SLICE_NS = 500_000;

  private static final int MOST_LOSSES = 3;
  private static final long COUNTED_FOR_NS = 100_000_000;
  private static final long BUSY_NS = 1_000_000_000;

  private long busyUntilNs;
  private long countedUntilNs;
  private long lastLossNs;
  private int losses;

  /** Where threads that wait outnumber the cores, the rules of {@link Contention} apply instead. */
  boolean limitsSpins(long nowNs) {
    return isBusy(nowNs) && !Contention.isPresent(nowNs);
  }

  final boolean isBusy(long nowNs) {
    return nowNs < busyUntilNs;
  }

  /**
   * Takes note of two looks at the clock in a row. Four losses within 100 ms make the host busy for
   * a second. Rarer ones, such as to garbage collections, do not.
   */
  final void noteSpinStep(long fromNs, long toNs) {
    if (toNs - fromNs > SLICE_NS && fromNs >= Math.max(busyUntilNs, lastLossNs)) {
      lastLossNs = toNs;
      if (toNs >= countedUntilNs) {
        countedUntilNs = toNs + COUNTED_FOR_NS;
        losses = 0;
      }
      if (++losses > MOST_LOSSES) {
        busyUntilNs = toNs + BUSY_NS;
      }
    }
  }
}
