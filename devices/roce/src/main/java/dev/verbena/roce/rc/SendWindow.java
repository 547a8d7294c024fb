package dev.verbena.roce.rc;

/**
 * How many packets may be unacknowledged. A loss costs all that follow it, so the window halves at
 * each, and grows by a quarter in each round trip that has none.
 */
final class SendWindow {
  private static final int LEAST = 4;
  private static final int FIRST = 32;
  private static final int MOST_BYTES = 1 << 20;
  private static final int ACKED_PER_STEP = 4;

  private final int most;
  private final int longestTurn;
  private int steps;

  SendWindow(RcParameters parameters) {
    // The kernel charges a socket for up to twice a packet's size, and for its bookkeeping.
    int fit = parameters.bufferBytes() / (2 * parameters.mtu() + 1024);
    most = Math.clamp(fit, LEAST, MOST_BYTES / parameters.mtu());
    longestTurn = parameters.turn();
    steps = Math.min(FIRST, most) * ACKED_PER_STEP;
  }

  int size() {
    return steps / ACKED_PER_STEP;
  }

  /** Returns how many packets to send for each acknowledgement, so that two lots are under way. */
  int turn() {
    return Math.min(longestTurn, size() / 2);
  }

  /** Returns how many packets one read request asks for. It never changes. */
  int readChunk() {
    return Math.min(longestTurn + 3, most / 2);
  }

  void grow(long ackedPackets) {
    steps = (int) Math.min(steps + ackedPackets, (long) most * ACKED_PER_STEP);
  }

  void shrink() {
    steps = Math.max(steps / 2, LEAST * ACKED_PER_STEP);
  }
}
