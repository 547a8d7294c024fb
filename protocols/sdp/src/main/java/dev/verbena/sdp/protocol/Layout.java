package dev.verbena.sdp.protocol;

/**
 * How one end divides its memory, which comes in numbered blocks. Block 0 is all that an idle
 * stream has: a few receive buffers, cells for control messages and a small ring for sending. The
 * blocks from 1 hold more receive buffers, and the last two hold larger rings.
 *
 * @param payload the most data that a receive buffer takes
 * @param mostReceiveBlocks how many blocks of receive buffers a long path may add
 * @param ringSize of a busy stream on a short path; a power of two
 * @param largestRing of one on a long path
 */
public record Layout(int payload, int mostReceiveBlocks, int ringSize, int largestRing) {
  /** The size of a buffer that the program has not set, and that follows the path. */
  public static final int AUTOMATIC = -1;

  /** How many numbers for blocks there are. */
  public static final int BLOCKS = 10;

  /** A path is short if its round trip takes less. A longer one gets about 1 MiB for each. */
  static final long SHORT_PATH_NS = 1_000_000;

  static final int FIRST_BUFFERS = 5;
  static final int BUFFERS_PER_BLOCK = 35;
  static final int FIRST_RING_BLOCK = BLOCKS - 2;
  static final int SMALLEST_RING = 1 << 13;
  static final int LARGEST_RING = 1 << 23;
  static final int LINE = 64;

  /** Holds any control message but SrcAvail. */
  private static final int CELL = 24;

  /** Sizes the memory after the socket options of the same names. */
  public static Layout of(int receiveBufferSize, int sendBufferSize) {
    boolean receiveIsSet = receiveBufferSize != AUTOMATIC;
    boolean sendIsSet = sendBufferSize != AUTOMATIC;
    int ring = Math.clamp(sendIsSet ? sendBufferSize : 1 << 18, 2 * SMALLEST_RING, LARGEST_RING);
    ring = Integer.highestOneBit(ring - 1) << 1;
    return new Layout(
        receiveIsSet ? Math.clamp(receiveBufferSize / 32, 1 << 10, 1 << 18) & -LINE : 1 << 15,
        receiveIsSet ? 1 : FIRST_RING_BLOCK - 1,
        ring,
        sendIsSet ? ring : LARGEST_RING);
  }

  /** Returns the same for a path that cannot be long. */
  public Layout onOneHost() {
    return new Layout(payload, 1, ringSize, ringSize);
  }

  /** Returns the size of block 0. */
  public int size() {
    return ring() + SMALLEST_RING;
  }

  /** Returns the most messages that may be unfinished in the send queue; a power of two. */
  public int sendDepth() {
    return largestRing > 1 << 21 ? 256 : 64;
  }

  /** Returns the most receives that may be posted. */
  public int mostBuffers() {
    return buffers(mostReceiveBlocks);
  }

  /** Returns what this end tells its peer. */
  public Hello hello() {
    return new Hello(FIRST_BUFFERS, bufferSize());
  }

  static int buffers(int receiveBlocks) {
    return FIRST_BUFFERS + receiveBlocks * BUFFERS_PER_BLOCK;
  }

  static int blockOf(int buffer) {
    return (buffer - FIRST_BUFFERS + BUFFERS_PER_BLOCK) / BUFFERS_PER_BLOCK;
  }

  /** Returns a buffer's place among those of its block. */
  static int placeOf(int buffer) {
    return buffer < FIRST_BUFFERS ? buffer : (buffer - FIRST_BUFFERS) % BUFFERS_PER_BLOCK;
  }

  int bufferSize() {
    return Header.BYTES + payload;
  }

  int stride() {
    return payload + LINE;
  }

  /** Returns a buffer's offset in its block. */
  int buffer(int buffer) {
    return placeOf(buffer) * stride();
  }

  /** There is one, since the peer answers each SrcAvail before the next. */
  int offerCell() {
    return FIRST_BUFFERS * stride();
  }

  int cell(long number) {
    return offerCell() + LINE + ((int) number & (sendDepth() - 1)) * CELL;
  }

  int ring() {
    return offerCell() + LINE + sendDepth() * CELL;
  }
}
