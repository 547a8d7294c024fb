package dev.verbena.roce.wire;

/** The opcodes of the base transport header, and what each implies (IBTA volume 1, 9.2.1). */
public final class Opcode {
  public static final int SEND_FIRST = 0x00;
  public static final int SEND_MIDDLE = 0x01;
  public static final int SEND_LAST = 0x02;
  public static final int SEND_LAST_IMMEDIATE = 0x03;
  public static final int SEND_ONLY = 0x04;
  public static final int SEND_ONLY_IMMEDIATE = 0x05;
  public static final int WRITE_FIRST = 0x06;
  public static final int WRITE_MIDDLE = 0x07;
  public static final int WRITE_LAST = 0x08;
  public static final int WRITE_LAST_IMMEDIATE = 0x09;
  public static final int WRITE_ONLY = 0x0a;
  public static final int WRITE_ONLY_IMMEDIATE = 0x0b;
  public static final int READ_REQUEST = 0x0c;
  public static final int READ_RESPONSE_FIRST = 0x0d;
  public static final int READ_RESPONSE_MIDDLE = 0x0e;
  public static final int READ_RESPONSE_LAST = 0x0f;
  public static final int READ_RESPONSE_ONLY = 0x10;
  public static final int ACKNOWLEDGE = 0x11;
  public static final int ATOMIC_ACKNOWLEDGE = 0x12;
  public static final int COMPARE_AND_SWAP = 0x13;
  public static final int FETCH_AND_ADD = 0x14;
  public static final int SEND_LAST_INVALIDATE = 0x16;
  public static final int SEND_ONLY_INVALIDATE = 0x17;
  public static final int DATAGRAM = 0x64;
  public static final int DATAGRAM_IMMEDIATE = 0x65;

  /** RoCEv2's CNP (IBTA annex A17.9.3). */
  public static final int CONGESTION_NOTIFICATION = 0x81;

  /**
   * From the manufacturers' range, and only between verbena ends. Its sequence number is the first
   * that is missing, and its message number the one after the highest seen. Its data is a bitmap of
   * the sends' and writes' packets that are kept, from the multiple of 64 below the missing one.
   */
  public static final int SELECTIVE_ACKNOWLEDGE = 0xd1;

  // Traits.
  public static final int FIRST = 1;
  public static final int LAST = 1 << 1;
  public static final int SEND = 1 << 2;
  public static final int WRITE = 1 << 3;
  public static final int ATOMIC = 1 << 4;
  public static final int RESPONSE = 1 << 5;
  public static final int UNRELIABLE = 1 << 6;
  public static final int IMMEDIATE = 1 << 7;
  public static final int INVALIDATE = 1 << 8;
  public static final int PAYLOAD = 1 << 9;

  /** It has the RDMA extended header: an address, a key and a length. */
  public static final int RETH = 1 << 10;

  /** It has the acknowledgement extended header. */
  public static final int AETH = 1 << 11;

  /** It notifies of congestion, and has 16 reserved bytes. */
  public static final int CONGESTION = 1 << 12;

  private static final int ONLY = FIRST | LAST;
  private static final short[] TRAITS = new short[256];
  private static final byte[] HEADER_BYTES = new byte[256];

  static {
    define(SEND_FIRST, SEND | PAYLOAD | FIRST);
    define(SEND_MIDDLE, SEND | PAYLOAD);
    define(SEND_LAST, SEND | PAYLOAD | LAST);
    define(SEND_LAST_IMMEDIATE, SEND | PAYLOAD | LAST | IMMEDIATE);
    define(SEND_LAST_INVALIDATE, SEND | PAYLOAD | LAST | INVALIDATE);
    define(SEND_ONLY, SEND | PAYLOAD | ONLY);
    define(SEND_ONLY_IMMEDIATE, SEND | PAYLOAD | ONLY | IMMEDIATE);
    define(SEND_ONLY_INVALIDATE, SEND | PAYLOAD | ONLY | INVALIDATE);
    define(WRITE_FIRST, WRITE | PAYLOAD | FIRST | RETH);
    define(WRITE_MIDDLE, WRITE | PAYLOAD);
    define(WRITE_LAST, WRITE | PAYLOAD | LAST);
    define(WRITE_LAST_IMMEDIATE, WRITE | PAYLOAD | LAST | IMMEDIATE);
    define(WRITE_ONLY, WRITE | PAYLOAD | ONLY | RETH);
    define(WRITE_ONLY_IMMEDIATE, WRITE | PAYLOAD | ONLY | RETH | IMMEDIATE);
    define(READ_REQUEST, ONLY | RETH);
    define(READ_RESPONSE_FIRST, RESPONSE | PAYLOAD | FIRST | AETH);
    define(READ_RESPONSE_MIDDLE, RESPONSE | PAYLOAD);
    define(READ_RESPONSE_LAST, RESPONSE | PAYLOAD | LAST | AETH);
    define(READ_RESPONSE_ONLY, RESPONSE | PAYLOAD | ONLY | AETH);
    define(ACKNOWLEDGE, RESPONSE | ONLY | AETH);
    define(ATOMIC_ACKNOWLEDGE, RESPONSE | ATOMIC | ONLY | AETH);
    define(COMPARE_AND_SWAP, ATOMIC | ONLY);
    define(FETCH_AND_ADD, ATOMIC | ONLY);
    define(DATAGRAM, UNRELIABLE | SEND | PAYLOAD | ONLY);
    define(DATAGRAM_IMMEDIATE, UNRELIABLE | SEND | PAYLOAD | ONLY | IMMEDIATE);
    define(CONGESTION_NOTIFICATION, CONGESTION);
    define(SELECTIVE_ACKNOWLEDGE, RESPONSE | PAYLOAD | ONLY | AETH);
  }

  private Opcode() {}

  /** Returns an opcode's traits, or 0 if it is unknown. */
  public static int traits(int opcode) {
    return TRAITS[opcode];
  }

  /** Returns the length of all transport headers. */
  public static int headerBytes(int opcode) {
    return HEADER_BYTES[opcode];
  }

  private static void define(int opcode, int traits) {
    int bytes = Packet.BASE_HEADER_BYTES;
    bytes += (traits & (RETH | CONGESTION)) != 0 ? 16 : 0;
    bytes += (traits & AETH) != 0 ? 4 : 0;
    bytes += (traits & UNRELIABLE) != 0 ? 8 : 0;
    bytes += (traits & (IMMEDIATE | INVALIDATE)) != 0 ? 4 : 0;
    bytes += (traits & ATOMIC) == 0 ? 0 : (traits & RESPONSE) != 0 ? 8 : 28;
    TRAITS[opcode] = (short) traits;
    HEADER_BYTES[opcode] = (byte) bytes;
  }
}
