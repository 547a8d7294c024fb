package dev.verbena.roce.rc;

/**
 * What the two ends of a connection have settled, as one of them sees it.
 *
 * @param firstOut the sequence number of this end's first request
 * @param firstIn that of the peer's first request
 * @param readsOut how many reads and atomics the peer takes at once
 * @param bufferBytes how much the peer is thought to buffer
 * @param peerIsVerbena whether the peer can be told to end its wait for a receive
 */
public record RcParameters(
    int peerQueuePair,
    int firstOut,
    int firstIn,
    int mtu,
    int readsOut,
    int bufferBytes,
    boolean peerIsVerbena) {

  /** Returns the number nearest to {@code near} whose low 24 bits are {@code sequence}. */
  static long widen(int sequence, long near) {
    return near + ((sequence - (int) near) << 8 >> 8);
  }

  /** Returns how many packets carry a message. */
  int packets(long length) {
    return length == 0 ? 1 : (int) ((length - 1) >> Integer.numberOfTrailingZeros(mtu)) + 1;
  }

  /** Returns how many packets to send before looking for input: two of UDP's largest messages. */
  int turn() {
    return 2 * Math.min(64, (60 << 10) / mtu);
  }
}
