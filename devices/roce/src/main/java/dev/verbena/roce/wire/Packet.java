package dev.verbena.roce.wire;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A flyweight over one UDP payload: the base transport header, the extended headers that its opcode
 * implies, the data, padding and the invariant CRC (IBTA volume 1, 9.2 and 9.3).
 */
public final class Packet {
  /** RoCEv2's UDP port. */
  public static final int UDP_PORT = 4791;

  public static final int BASE_HEADER_BYTES = 12;
  public static final int CRC_BYTES = 4;
  public static final int MAX_PAYLOAD = 4096;

  /** The most that a packet with data has besides: a write with immediate data. */
  public static final int MAX_OVERHEAD = 36;

  /** Queue pair numbers and sequence numbers have 24 bits. */
  public static final int MASK_24 = 0xff_ffff;

  private static final int DEFAULT_PARTITION = 0xffff;
  private static final int PARTITION_MASK = 0x7fff;
  private static final int SOLICITED = 0x80 << 16;
  private static final int VERSION = 0x0f << 16;
  private static final int PAD_SHIFT = 20;
  private static final int ACK_REQUEST = 1 << 31;
  private static final int BECN = 1 << 30;
  private static final int STATES_ID = 1 << 30;
  private static final int ID_SHIFT = 24;
  private static final int ID_MASK = 63;
  private static final ValueLayout.OfInt INT = JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

  private final MemorySegment memory;
  private final ByteBuffer view;
  private int offset;
  private int length;
  private int opcode;
  private int traits;
  private int payloadOffset;
  private int payloadLength;
  private boolean marked;
  boolean crcIsExact;

  /** Makes a flyweight for packets anywhere in some memory. */
  public Packet(MemorySegment memory) {
    this.memory = memory;
    this.view = memory.asByteBuffer();
  }

  /** Returns the whole length of a packet. */
  public static int lengthOf(int opcode, int payloadLength) {
    return Opcode.headerBytes(opcode) + ((payloadLength + 3) & ~3) + CRC_BYTES;
  }

  /**
   * Moves to a received packet. Returns false unless its opcode, version and partition are known
   * and its length fits them; after a true, every field that the opcode has can be read.
   */
  public boolean parse(int offset, int length) {
    if (length < BASE_HEADER_BYTES + CRC_BYTES
        || length > MAX_PAYLOAD + MAX_OVERHEAD
        || length % 4 != 0) {
      return false;
    }
    int word = memory.get(INT, offset);
    moveTo(offset, length, word >>> 24);
    payloadLength = length - Opcode.headerBytes(opcode) - CRC_BYTES - (word >>> PAD_SHIFT & 3);
    return traits != 0
        && (word & (VERSION | PARTITION_MASK)) == PARTITION_MASK
        && (has(Opcode.PAYLOAD)
            ? payloadLength >= 0 && payloadLength <= MAX_PAYLOAD
            : payloadLength == 0);
  }

  /** Starts a packet: writes its base header and its padding. */
  public Packet format(int offset, int opcode, int queuePair, int sequence, int payloadLength) {
    moveTo(offset, lengthOf(opcode, payloadLength), opcode);
    this.payloadLength = payloadLength;
    int pad = -payloadLength & 3;
    putInt(0, opcode << 24 | pad << PAD_SHIFT | DEFAULT_PARTITION);
    putInt(4, queuePair);
    putInt(8, sequence & MASK_24);
    if (pad != 0) {
      putInt(length - CRC_BYTES - Integer.BYTES, 0);
    }
    return this;
  }

  public MemorySegment memory() {
    return memory;
  }

  public int offset() {
    return offset;
  }

  /** Returns the length from the base header to the CRC, both included. */
  public int length() {
    return length;
  }

  /** Returns where the data starts in {@link #memory}. */
  public int payloadOffset() {
    return payloadOffset;
  }

  public int payloadLength() {
    return payloadLength;
  }

  public int opcode() {
    return opcode;
  }

  /** Returns whether the opcode has any of the given {@link Opcode} traits. */
  public boolean has(int trait) {
    return (traits & trait) != 0;
  }

  public boolean isSolicited() {
    return (getInt(0) & SOLICITED) != 0;
  }

  public void solicit() {
    putInt(0, getInt(0) | SOLICITED);
  }

  /** Returns the destination queue pair. */
  public int queuePair() {
    return getInt(4) & MASK_24;
  }

  public boolean requestsAck() {
    return (getInt(8) & ACK_REQUEST) != 0;
  }

  public void requestAck() {
    putInt(8, getInt(8) | ACK_REQUEST);
  }

  /**
   * Puts the IPv4 id, which is below 64, in the reserved bits after the acknowledge request. Only a
   * verbena peer is sent such a packet.
   */
  public void stateIpId(int id) {
    putInt(8, getInt(8) | STATES_ID | id << ID_SHIFT);
  }

  /** Returns whether all 32 bits of a received packet's CRC were checked. */
  public boolean crcIsExact() {
    return crcIsExact;
  }

  /** Returns whether a received packet's IP header said "congestion experienced". */
  public boolean isMarked() {
    return marked;
  }

  /** Sets that for the packets that are parsed from now on. */
  public void setMarked(boolean marked) {
    this.marked = marked;
  }

  int statedIpId(int otherwise) {
    return (getInt(8) & STATES_ID) == 0 ? otherwise : getInt(8) >> ID_SHIFT & ID_MASK;
  }

  /** Returns the packet sequence number. */
  public int sequence() {
    return getInt(8) & MASK_24;
  }

  /** Returns the address of a read, a write or an atomic. */
  public long address() {
    return getLong(12);
  }

  /** Returns the remote key of a read, a write or an atomic. */
  public int key() {
    return getInt(20);
  }

  /** Returns the length of a whole read or write. */
  public long transferLength() {
    return Integer.toUnsignedLong(getInt(24));
  }

  public void setTransfer(long address, int key, long transferLength) {
    putLong(12, address);
    putInt(20, key);
    putInt(24, (int) transferLength);
  }

  /** Returns what an atomic stores or adds. */
  public long operand() {
    return getLong(24);
  }

  /** Returns what a compare-and-swap expects. */
  public long expected() {
    return getLong(32);
  }

  public void setAtomic(long address, int key, long operand, long expected) {
    putLong(12, address);
    putInt(20, key);
    putLong(24, operand);
    putLong(32, expected);
  }

  public int syndrome() {
    return getInt(12) >>> 24;
  }

  public void setAcknowledgement(int syndrome, int messageNumber) {
    putInt(12, syndrome << 24 | (messageNumber & MASK_24));
  }

  public int messageNumber() {
    return getInt(12) & MASK_24;
  }

  /** Returns how many 64-bit words a selective acknowledgement has. */
  public int bitmapWords() {
    return payloadLength / Long.BYTES;
  }

  /** Returns a word of a selective acknowledgement. Its lowest bit is the lowest number's. */
  public long bitmapWord(int index) {
    return getLong(16 + index * Long.BYTES);
  }

  public void setBitmapWord(int index, long bits) {
    putLong(16 + index * Long.BYTES, bits);
  }

  /** Completes a congestion notification: sets the BECN bit and clears the reserved bytes. */
  public void setCongestionNotification() {
    putInt(4, getInt(4) | BECN);
    putLong(12, 0);
    putLong(20, 0);
  }

  /** Returns the value that an atomic found. */
  public long original() {
    return getLong(16);
  }

  public void setOriginal(long value) {
    putLong(16, value);
  }

  /** Returns the immediate data or the key to invalidate, which is always the last header. */
  public int tag() {
    return memory.get(INT, payloadOffset - Integer.BYTES);
  }

  public void setTag(int tag) {
    memory.set(INT, payloadOffset - Integer.BYTES, tag);
  }

  /** Returns a datagram's queue key. */
  public int queueKey() {
    return getInt(12);
  }

  /** Returns the queue pair that sent a datagram. */
  public int sourceQueuePair() {
    return getInt(16) & MASK_24;
  }

  public void setDatagram(int queueKey, int sourceQueuePair) {
    putInt(12, queueKey);
    putInt(16, sourceQueuePair);
  }

  /** Returns what lies between the base header and the CRC. */
  ByteBuffer afterBaseHeader() {
    return view.limit(offset + length - CRC_BYTES).position(offset + BASE_HEADER_BYTES);
  }

  int getInt(int at) {
    return memory.get(INT, offset + at);
  }

  void putInt(int at, int value) {
    memory.set(INT, offset + at, value);
  }

  private long getLong(int at) {
    return memory.get(LONG, offset + at);
  }

  private void putLong(int at, long value) {
    memory.set(LONG, offset + at, value);
  }

  private void moveTo(int offset, int length, int opcode) {
    this.offset = offset;
    this.length = length;
    this.opcode = opcode;
    traits = Opcode.traits(opcode);
    payloadOffset = offset + Opcode.headerBytes(opcode);
  }
}
