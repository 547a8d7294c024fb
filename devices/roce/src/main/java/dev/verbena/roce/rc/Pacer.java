package dev.verbena.roce.rc;

/** Spreads packets over time, a turn at once. */
final class Pacer {
  /** A sleeping thread's timers are this coarse, so a sender may catch up by as much. */
  private static final long CATCH_UP_NS = 1_000_000;

  private long nextNs;
  private long dueNs = RcTransport.NEVER;

  /** Returns whether the next turn must wait. */
  boolean isHolding() {
    return dueNs != RcTransport.NEVER;
  }

  /** Returns when the wait ends. */
  long dueNs() {
    return dueNs;
  }

  /** Ends the wait if its time has come. */
  void update(long nowNs) {
    if (nowNs >= dueNs) {
      dueNs = RcTransport.NEVER;
    }
  }

  /** Notes a turn that is worth some time. */
  void spend(long costNs, long nowNs) {
    nextNs = Math.max(nextNs, nowNs - CATCH_UP_NS) + costNs;
    dueNs = nextNs > nowNs ? nextNs : RcTransport.NEVER;
  }
}
