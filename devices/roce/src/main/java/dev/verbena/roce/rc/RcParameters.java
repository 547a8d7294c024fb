package dev.verbena.roce.rc;

/**
 * What the two ends of a connection have settled, as one of them sees it.
 *
 * @param firstOut the sequence number of this end's first request
 * @param firstIn that of the peer's first request
 * @param readsOut how many reads and atomics the peer takes at once
 * @param bufferBytes how much the peer is thought to buffer
 * @param peerIsVerbena whether the peer can be told to end its wait for a receive
 * @param selective whether both ends keep packets that come early, and resend only what is lost
 */
public record RcParameters(
    int peerQueuePair,
    int firstOut,
    int firstIn,
    int mtu,
    int readsOut,
    int bufferBytes,
    boolean peerIsVerbena,
    boolean selective) {

  private static final int MOST_REORDER_BYTES = 8 << 20;

  /** Room for a read's last chunk, and for a bitmap that starts at a multiple of 64. */
  private static final int SPAN_MARGIN = 256;

  /** Returns the number nearest to {@code near} whose low 24 bits are {@code sequence}. */
  static long widen(int sequence, long near) {
    return near + ((sequence - (int) near) << 8 >> 8);
  }

  /** Returns how many packets carry a message. */
  int packets(long length) {
    return length == 0 ? 1 : (int) ((length - 1) >> Integer.numberOfTrailingZeros(mtu)) + 1;
  }

  /** Returns how many numbers an end keeps track of: a power of two whose bits fit one packet. */
  int reorderCapacity() {
    return Math.min(Byte.SIZE * mtu, MOST_REORDER_BYTES / mtu);
  }

  /** Returns how far a requester may run ahead of its oldest unacknowledged packet. */
  int span() {
    return reorderCapacity() - SPAN_MARGIN;
  }

  /** Returns how many packets to send before looking for input: two of UDP's largest messages. */
  int turn() {
    return 2 * Math.min(64, (60 << 10) / mtu);
  }
}
