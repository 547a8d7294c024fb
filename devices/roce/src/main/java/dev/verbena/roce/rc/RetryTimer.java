package dev.verbena.roce.rc;

/** When to send again, from the measured round trip as in RFC 6298, and when to give up. */
final class RetryTimer {
  private static final long LEAST_NS = 1_000_000;
  private static final long FIRST_NS = 20_000_000;
  private static final long MOST_NS = 1_000_000_000;

  /** Fewer tries prove nothing, however long they took: this process may have been the slow one. */
  private static final int RETRIES = 7;

  private final RcTransport.Liveness liveness;
  private final long mostNs;

  /** The longest wait between the first tries, on a path that is shorter than this. */
  private final long ackTimeoutNs;

  private long lastTripNs;

  /** The shorter of the last two round trips, so that one pause of the peer's does not count. */
  private long pathNs;

  private long smoothedNs;
  private long spreadNs;
  private long timedSequence = RcTransport.NEVER;
  private long timedAtNs;
  private int doublings;
  private int retries;
  private long movedAtNs;
  private long dueNs = RcTransport.NEVER;

  RetryTimer(long ackTimeoutNs, long peerTimeoutNs, RcTransport.Liveness liveness) {
    this.liveness = liveness;
    mostNs = Math.clamp(peerTimeoutNs / (RETRIES + 1), LEAST_NS, MOST_NS);
    this.ackTimeoutNs = ackTimeoutNs;
  }

  long dueNs() {
    return dueNs;
  }

  /**
   * Returns whether the silence suggests a full network. One wait that runs out is more often a
   * peer that was descheduled, and before a round trip is known it may just be a long path.
   */
  boolean suggestsCongestion() {
    return retries > 1 && smoothedNs != 0;
  }

  /** Notes the first sending of a packet that will be answered. Returns whether it is timed. */
  boolean time(long sequence, long nowNs) {
    if (timedSequence != RcTransport.NEVER) {
      return false;
    }
    timedSequence = sequence;
    timedAtNs = nowNs;
    return true;
  }

  /** Notes that the packet before a number was answered. Returns a round trip that ended, or 0. */
  long answered(long before, long nowNs) {
    if (timedSequence >= before) {
      return 0;
    }
    long tripNs = Math.max(1, nowNs - timedAtNs);
    boolean first = smoothedNs == 0;
    pathNs = first ? tripNs : Math.min(tripNs, lastTripNs);
    lastTripNs = tripNs;
    spreadNs = first ? tripNs / 2 : (3 * spreadNs + Math.abs(tripNs - smoothedNs)) / 4;
    smoothedNs = first ? tripNs : (7 * smoothedNs + tripNs) / 8;
    timedSequence = RcTransport.NEVER;
    doublings = 0;
    return tripNs;
  }

  /** Gives packets that were sent again, on the peer's word, a whole wait of their own. */
  void postpone(long nowNs) {
    doublings = 0;
    arm(nowNs);
  }

  /** Starts afresh, as the connection has moved. */
  void restart(long nowNs) {
    retries = 0;
    movedAtNs = nowNs;
    arm(nowNs);
  }

  /** Notes a loss that the peer's packets showed, so the timer was not too short. */
  void sawLoss() {
    timedSequence = RcTransport.NEVER;
    doublings = 0;
  }

  /** Runs out at a given time, whatever was measured. */
  void set(long dueNs) {
    this.dueNs = dueNs;
    timedSequence = RcTransport.NEVER;
  }

  /** Having run out, waits longer. Returns false if it is time to give up. */
  boolean backOff(long nowNs) {
    // The first wait is a guess. On a longer path, a doubtful round trip is better than none.
    if (smoothedNs != 0 || retries > 1) {
      timedSequence = RcTransport.NEVER;
    }
    doublings = Math.min(doublings + 1, 10);
    arm(nowNs);
    retries++;
    return liveness.keepsWaiting(movedAtNs, nowNs - movedAtNs) || retries <= RETRIES;
  }

  private void arm(long nowNs) {
    long marginNs = Math.max(4 * spreadNs, smoothedNs / 4);
    long usualNs = smoothedNs == 0 ? FIRST_NS : Math.clamp(smoothedNs + marginNs, LEAST_NS, mostNs);
    // Beyond the first tries it backs off fully: the peer may be paused, or the path long.
    long longestNs =
        doublings <= RETRIES ? Math.min(Math.max(ackTimeoutNs, 2 * pathNs), mostNs) : mostNs;
    dueNs = nowNs + Math.min(usualNs << doublings, longestNs);
  }
}
