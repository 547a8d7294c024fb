package dev.verbena.roce.rc;

/**
 * How many packets may be in the network, and how fast they may enter it. It changes once in a
 * round trip, and never for a single packet.
 *
 * <p>The window stays within twice the path's measured bandwidth-delay product, and an allowance
 * for the peer's socket, which congestion shrinks. Scattered losses say nothing of congestion, and
 * leave it alone. Many losses cut it, and so do a run of them behind a queue, an ECN mark, and any
 * loss that makes the requester go back. It then grows by steps that start the same for every
 * sender, and so even out their shares.
 */
final class SendWindow {
  private static final int LEAST = 4;
  private static final int FIRST = 32;
  private static final int MOST_SOCKET_BYTES = 1 << 20;

  /** A full queue drops runs of packets, and a noisy link single ones. */
  private static final int OVERFLOW_RUN = 3;

  /** More than one packet lost in this many is congestion. */
  private static final int HEAVY_LOSS = 25;

  /** On a shorter path, acknowledgements pace the sender more finely than a timer could. */
  private static final long LEAST_PACED_NS = 1_000_000;

  /** A route can change, so the shortest round trip is that of the last two such periods. */
  private static final long MINIMUM_PERIOD_NS = 10_000_000_000L;

  /** Senders that share a socket overflow it together, so each claims its part back slowly. */
  private static final long ALLOWANCE_STEP_NS = 250_000_000;

  private static final int ALLOWANCE_STEPS = 16;
  private static final int LEAST_ALLOWANCE_SHARE = 4;
  private static final long STEP_NS = 1_000_000;
  private static final int MOST_STEP_GAIN = 16;
  private static final int FLAT_ROUNDS = 3;

  private final int socketPackets;
  private final int span;
  private final int longestTurn;
  private int allowance;
  private long allowanceGrowsNs;
  private int size;
  private int step;
  private boolean everCut;
  private int turn;
  private long perTrip;
  private long intervalNs;

  // The path.
  private long shortestNs = Long.MAX_VALUE;
  private long recentShortestNs = Long.MAX_VALUE;
  private long periodEndNs;
  private long product;

  /** How many round trips in a row the product has not grown. The start lasts until a few. */
  private int flatRounds;

  // The current round trip.
  private long deliveredAtTiming;
  private long deliveredAtStart;
  private long lost;
  private long runStart;
  private long runEnd;
  private boolean lostRun;
  private boolean marked;
  private boolean justCut;

  SendWindow(RcParameters parameters) {
    // The kernel charges a socket for up to twice a packet's size, and for its bookkeeping.
    int fit = parameters.bufferBytes() / (2 * parameters.mtu() + 1024);
    span = parameters.span();
    socketPackets = Math.clamp(fit, LEAST, Math.min(span, MOST_SOCKET_BYTES / parameters.mtu()));
    allowance = socketPackets;
    longestTurn = parameters.turn();
    resize(Math.min(FIRST, socketPackets));
  }

  int size() {
    return size;
  }

  /** Returns how many packets to send for each acknowledgement, so that several are under way. */
  int turn() {
    return turn;
  }

  /** Returns the time for each packet, or 0 if they are not paced. */
  long intervalNs() {
    return intervalNs;
  }

  /** Returns how many packets one read request asks for. It never changes. */
  int readChunk() {
    return Math.min(longestTurn + 3, socketPackets / 2);
  }

  /** Notes how many packets had been delivered when the one that is timed left. */
  void beginRound(long delivered) {
    deliveredAtTiming = delivered;
  }

  /** Takes the timed packet's round trip, and how many packets have been delivered by now. */
  void endRound(long tripNs, long delivered, long nowNs) {
    noteTrip(tripNs, nowNs);
    long inFlight = delivered - deliveredAtTiming;
    boolean congested =
        marked
            || (lostRun && 8 * tripNs > 9 * shortestNs)
            || (lost > 2 && lost * HEAVY_LOSS > delivered - deliveredAtStart);
    adjustAllowance(congested, nowNs);
    if (congested && !justCut) {
      cut(reduced(size));
    } else {
      // A sender that leaves the window unused learns nothing of the path.
      if (!congested && 4 * inFlight >= Math.min(size, perTrip)) {
        measure(inFlight * shortestNs / tripNs);
        long ceiling = 2 * product + allowance;
        // The step grows with time, which is the same for all who share a queue.
        int faster = step + Math.clamp(tripNs / STEP_NS, 1, MOST_STEP_GAIN);
        step = everCut ? Math.min(faster, size / 2) : size;
        resize((int) Math.clamp(ceiling, reduced(size), (long) size + step));
      }
      // The losses of the round trip after a cut are still those of the old window.
      justCut = false;
    }
    lost = 0;
    lostRun = false;
    marked = false;
    deliveredAtStart = delivered;
  }

  /** Notes a range of packets that were lost and sent again alone. */
  void lose(long from, long to) {
    lost += to - from;
    runStart = from == runEnd ? runStart : from;
    runEnd = to;
    lostRun |= runEnd - runStart >= OVERFLOW_RUN;
  }

  /** Notes a packet that the network marked as congested. */
  void mark() {
    marked = true;
  }

  /** Answers a loss that costs all the packets after it, or a long silence. */
  void halve() {
    cut(size / 2);
  }

  private void adjustAllowance(boolean congested, long nowNs) {
    if (congested || nowNs >= allowanceGrowsNs) {
      int wanted =
          congested ? reduced(allowance) : allowance + Math.ceilDiv(socketPackets, ALLOWANCE_STEPS);
      allowance = Math.clamp(wanted, socketPackets / LEAST_ALLOWANCE_SHARE, socketPackets);
      allowanceGrowsNs = nowNs + ALLOWANCE_STEP_NS;
    }
  }

  /** Returns what one round trip's decrease leaves of a window or an allowance. */
  private static int reduced(int packets) {
    return packets * 7 / 10;
  }

  private void cut(int to) {
    step = 0;
    everCut = true;
    justCut = true;
    flatRounds = FLAT_ROUNDS;
    resize(to);
  }

  private void noteTrip(long tripNs, long nowNs) {
    if (nowNs >= periodEndNs) {
      periodEndNs = nowNs + MINIMUM_PERIOD_NS;
      shortestNs = recentShortestNs;
      recentShortestNs = tripNs;
    }
    recentShortestNs = Math.min(recentShortestNs, tripNs);
    if (tripNs < shortestNs) {
      product = product * tripNs / shortestNs;
      shortestNs = tripNs;
      resize(size);
    }
  }

  private void measure(long sample) {
    // The chunk of a read can exceed a small window, whose growth then shows nothing.
    if (flatRounds < FLAT_ROUNDS && sample <= size) {
      flatRounds = 4 * sample > 5 * product ? 0 : flatRounds + 1;
    }
    product = Math.max(sample, product - (product + 15) / 16);
  }

  private void resize(int packets) {
    size = Math.clamp(packets, LEAST, span);
    boolean paced = shortestNs >= LEAST_PACED_NS && shortestNs != Long.MAX_VALUE;
    turn = Math.clamp(size / (paced ? 8 : 2), LEAST / 2, longestTurn);
    // A quarter above the measured rate finds more room, if there is any. The rate is measured in
    // whole turns, so one more must fit.
    perTrip = flatRounds < FLAT_ROUNDS ? 2L * size : Math.min(size, product + longestTurn) * 5 / 4;
    intervalNs = paced ? shortestNs / perTrip : 0;
  }
}
