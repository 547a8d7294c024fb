package dev.verbena.iwarp.engine;

import java.lang.foreign.MemorySegment;

/** The start of a frame: MPA's length, and the DDP header with RDMAP's bits in it. Reused. */
final class Header {
  static final int TAGGED_BYTES = 16;
  static final int UNTAGGED_BYTES = 20;
  static final int LENGTH_BYTES = 2;
  static final int CRC_BYTES = 4;

  private static final int TAGGED = 0x8000;
  private static final int LAST = 0x4000;
  private static final int DDP_VERSION = 0x0300;
  private static final int RDMAP_VERSION = 0x00c0;
  private static final int VERSIONS_ONE = 0x0140;
  private static final int OPCODE = 0x000f;

  private int control;

  /** The bytes between the header and the padding. Negative if the frame is too short. */
  int payload;

  /** The STag: of the memory if tagged, and otherwise to invalidate. */
  int key;

  /** The tagged offset, or the offset in an untagged message. */
  long offset;

  int queue;
  int sequence;

  /** Returns the length of what follows a payload: padding to 4 bytes, and the CRC's field. */
  static int trailer(int payload) {
    return (-payload & 3) + CRC_BYTES;
  }

  void setTagged(int opcode, int key, long address) {
    control = TAGGED | VERSIONS_ONE | opcode;
    this.key = key;
    offset = address;
  }

  void setUntagged(int opcode, int key, int sequence) {
    control = VERSIONS_ONE | opcode;
    this.key = key;
    this.sequence = sequence;
    queue = Rdmap.queue(opcode);
    offset = 0;
  }

  /** Writes the header of the frame that lies {@code position} bytes into this message. */
  void write(MemorySegment to, int at, long position, int length, boolean last) {
    int ulpdu = size() - LENGTH_BYTES + length;
    to.set(StagingBuffer.INT, at, ulpdu << 16 | control | (last ? LAST : 0));
    to.set(StagingBuffer.INT, at + 4L, key);
    if (isTagged()) {
      to.set(StagingBuffer.LONG, at + 8L, offset + position);
    } else {
      to.set(StagingBuffer.LONG, at + 8L, (long) queue << 32 | Integer.toUnsignedLong(sequence));
      to.set(StagingBuffer.INT, at + 16L, (int) (offset + position));
    }
  }

  /** Reads a header, or returns false if it needs more than the available bytes. */
  boolean read(MemorySegment from, int at, int available) {
    if (available < Integer.BYTES) {
      return false;
    }
    int word = from.get(StagingBuffer.INT, at);
    control = word & 0xffff;
    payload = (word >>> 16) + LENGTH_BYTES - size();
    if (payload < 0 || available < size()) {
      return payload < 0;
    }
    key = from.get(StagingBuffer.INT, at + 4L);
    long rest = from.get(StagingBuffer.LONG, at + 8L);
    if (isTagged()) {
      offset = rest;
    } else {
      queue = (int) (rest >> 32);
      sequence = (int) rest;
      offset = Integer.toUnsignedLong(from.get(StagingBuffer.INT, at + 16L));
    }
    return true;
  }

  /** Checks what does not depend on the state of the connection. */
  void check() {
    if ((control & DDP_VERSION) != (VERSIONS_ONE & DDP_VERSION)) {
      throw Fault.refusing(isTagged() ? Terminate.TAGGED_VERSION : Terminate.UNTAGGED_VERSION);
    } else if ((control & RDMAP_VERSION) != (VERSIONS_ONE & RDMAP_VERSION)) {
      throw Fault.refusing(Terminate.RDMAP_VERSION);
    } else if (opcode() > Rdmap.ATOMIC_RESPONSE || Rdmap.isTagged(opcode()) != isTagged()) {
      throw Fault.refusing(Terminate.OPCODE);
    } else if (!isTagged() && queue != Rdmap.queue(opcode())) {
      throw Fault.refusing(Terminate.QUEUE);
    }
  }

  /** Checks an untagged message that is always one frame of one length. */
  void checkWhole(int expectedSequence, int length) {
    checkPlace(expectedSequence, 0);
    if (payload != length || !isLast()) {
      throw Fault.refusing(Terminate.MALFORMED);
    }
  }

  void checkPlace(int expectedSequence, long expectedOffset) {
    if (sequence != expectedSequence) {
      throw Fault.refusing(Terminate.SEQUENCE);
    } else if (offset != expectedOffset) {
      throw Fault.refusing(Terminate.OFFSET);
    }
  }

  /** Returns whether this frame goes on, in the same message, where another ended. */
  boolean follows(Header previous) {
    return (control & ~LAST) == previous.control
        && key == previous.key
        && offset == previous.offset + previous.payload
        && (isTagged() || sequence == previous.sequence);
  }

  void copy(Header other) {
    control = other.control;
    payload = other.payload;
    key = other.key;
    offset = other.offset;
    queue = other.queue;
    sequence = other.sequence;
  }

  int opcode() {
    return control & OPCODE;
  }

  boolean isTagged() {
    return (control & TAGGED) != 0;
  }

  boolean isLast() {
    return (control & LAST) != 0;
  }

  /** Returns whether the payload belongs in a region, and is not for the protocol itself. */
  boolean carriesData() {
    return isTagged() || Rdmap.isSend(opcode());
  }

  int size() {
    return isTagged() ? TAGGED_BYTES : UNTAGGED_BYTES;
  }

  int frameSize(int length) {
    return size() + length + trailer(length);
  }
}
