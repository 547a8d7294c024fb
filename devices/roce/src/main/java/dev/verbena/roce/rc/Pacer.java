package dev.verbena.roce.rc;

/** Spreads packets over time, a turn at once. */
final class Pacer {
  /** A sleeping thread's timers are this coarse, so a sender may catch up by as much. */
  private static final long CATCH_UP_NS = 1_000_000;

  /** One that had more to send was descheduled, and may make up for a time slice or two. */
  private static final long BACKLOG_CATCH_UP_NS = 16_000_000;

  private boolean hadMore;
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

  /** Notes a turn that is worth some time, and whether more is ready to follow it. */
  void spend(long costNs, boolean hasMore, long nowNs) {
    nextNs = Math.max(nextNs, nowNs - (hadMore ? BACKLOG_CATCH_UP_NS : CATCH_UP_NS)) + costNs;
    hadMore = hasMore;
    dueNs = nextNs > nowNs ? nextNs : RcTransport.NEVER;
  }
}
