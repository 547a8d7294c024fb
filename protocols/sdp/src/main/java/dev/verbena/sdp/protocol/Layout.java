package dev.verbena.sdp.protocol;

/**
 * How one end divides its memory: receive buffers, then cells for control messages, then the ring
 * of data that is to be sent.
 *
 * @param payload the most data that a receive buffer takes
 * @param ringSize a power of two
 */
public record Layout(int payload, int ringSize) {
  /** The receive buffers: sixteen for data, and the rest to keep credits flowing. */
  public static final int BUFFERS = 20;

  /** The most messages that may be unfinished in the send queue. */
  public static final int DEPTH = 64;

  static final int LINE = 64;
  static final int LARGEST_RING = 1 << 22;

  /** Sizes the memory after the socket options of the same names. */
  public static Layout of(int receiveBufferSize, int sendBufferSize) {
    return new Layout(
        Math.clamp(receiveBufferSize / 16, 1 << 10, 1 << 18) & -LINE,
        Integer.highestOneBit(Math.clamp(sendBufferSize, 1 << 14, LARGEST_RING) - 1) << 1);
  }

  /** Returns the size of the whole. */
  public int size() {
    return ring() + ringSize;
  }

  /** Returns what this end tells its peer. */
  public Hello hello() {
    return new Hello(BUFFERS, bufferSize());
  }

  int bufferSize() {
    return Header.BYTES + payload;
  }

  int buffer(int index) {
    return index * (payload + LINE);
  }

  int cell(long number) {
    return buffer(BUFFERS) + ((int) number & (DEPTH - 1)) * LINE;
  }

  int ring() {
    return buffer(BUFFERS) + DEPTH * LINE;
  }
}
