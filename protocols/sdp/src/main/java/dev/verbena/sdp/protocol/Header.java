package dev.verbena.sdp.protocol;

import java.nio.ByteBuffer;

/** The base header that starts every message, and the two extensions in use. All big-endian. */
final class Header {
  static final int BYTES = 16;

  // Offsets.
  static final int ID = 0;
  static final int FLAGS = 1;
  static final int BUFFERS = 2;
  static final int LENGTH = 4;
  static final int SEQUENCE = 8;
  static final int ACKNOWLEDGED = 12;

  // SrcAvail's extension. RdmaRdCompl's is the length alone.
  static final int SOURCE_LENGTH = 16;
  static final int SOURCE_KEY = 20;
  static final int SOURCE_ADDRESS = 24;
  static final int SRC_AVAIL_BYTES = 32;
  static final int RDMA_RD_COMPL_BYTES = 20;

  // Message ids.
  static final int HELLO = 0x00;
  static final int HELLO_ACK = 0x01;
  static final int DIS_CONN = 0x02;
  static final int ABORT_CONN = 0x03;
  static final int SEND_SM = 0x04;
  static final int RDMA_RD_COMPL = 0x06;
  static final int SRC_AVAIL = 0xfe;
  static final int DATA = 0xff;

  // Flags of ours, in bits that the specification reserves. They come on empty Data messages.

  /** The sender has closed or is exiting, and asks for room for what it still holds. */
  static final int MAKE_ROOM = 0x80;

  /** The sender is exiting, and has sent all that it took. Its disconnect ends the stream. */
  static final int EXITING = 0x40;

  /** The sender is idle, and asks for empty messages that use up its receives, to free them. */
  static final int RETURN_CREDITS = 0x20;

  private Header() {}

  static void write(
      ByteBuffer memory, int at, int id, int buffers, int length, long number, long acknowledged) {
    memory.putLong(at, (long) id << 56 | (long) buffers << 32 | length);
    memory.putLong(at + SEQUENCE, number << 32 | (acknowledged & 0xffff_ffffL));
  }
}
