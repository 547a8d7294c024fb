package dev.verbena.rds.engine;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.nio.ByteBuffer;

/**
 * The header of a frame, reused from one to the next. All of it is big-endian.
 *
 * <pre>
 *  0  sequence        16  length             24  flags      30  Internet checksum, or 0
 *  8  acknowledgement 20  source port        25  credits    32  extensions: a type, then its value
 *                     22  destination port
 * </pre>
 */
public final class Header {
  public static final int BYTES = 48;
  public static final int MAX_LENGTH = 1 << 20;

  /** Over RDMA a message travels in fragments of this size, each behind a copy of the header. */
  public static final int FRAGMENT = 4096;

  static final int CONGESTION_MAP = 1;
  static final int ACK_REQUIRED = 2;
  static final int RETRANSMITTED = 4;

  // Extensions.
  static final int NONE = 0;
  static final int VERSION = 1;
  static final int USED_KEY = 2;
  static final int COOKIE = 3;
  static final int PATHS = 5;
  static final int GENERATION = 6;

  private static final int CREDITS = 25;
  private static final int EXTENSIONS = 32;
  private static final long LOW = 0xffff_ffffL;

  long sequence;
  long acknowledgement;
  int length;
  int sourcePort;
  int destinationPort;
  int flags;

  // The 16 bytes of extensions, as they are on the wire.
  private long first;
  private long second;

  /** Returns the credits in the header at an index, which the link keeps and the engine ignores. */
  public static int credits(ByteBuffer frame, int at) {
    return frame.get(at + CREDITS) & 0xff;
  }

  /** Says that the peer broke the protocol. */
  public static RdmaException violation(String what) {
    return new RdmaException(
        Reason.PROTOCOL_ERROR,
        "The peer broke the RDS protocol: " + what,
        "Check that what runs at its address and port is RDS.");
  }

  /** Returns the length of the whole message. */
  public int length() {
    return length;
  }

  /** Writes the header at an index. */
  public void write(ByteBuffer frame, int at, int credits) {
    long ports = (long) length << 32 | (long) sourcePort << 16 | destinationPort;
    long marks = (long) flags << 56 | (long) credits << 48;
    frame.putLong(at, sequence).putLong(at + 8, acknowledgement).putLong(at + 16, ports);
    frame.putLong(at + 24, marks | (~sum(ports, marks) & 0xffff));
    frame.putLong(at + EXTENSIONS, first).putLong(at + EXTENSIONS + 8, second);
  }

  void read(ByteBuffer frame, int at) {
    sequence = frame.getLong(at);
    acknowledgement = frame.getLong(at + 8);
    long ports = frame.getLong(at + 16);
    long marks = frame.getLong(at + 24);
    first = frame.getLong(at + EXTENSIONS);
    second = frame.getLong(at + EXTENSIONS + 8);
    length = (int) (ports >>> 32);
    sourcePort = (int) ports >>> 16;
    destinationPort = (int) ports & 0xffff;
    flags = (int) (marks >>> 56);
    if ((marks & 0xffff) != 0 && sum(ports, marks) != 0xffff) {
      throw violation("a header's checksum is wrong");
    } else if (length < 0 || length > MAX_LENGTH) {
      throw violation("a message claims " + (length & LOW) + " bytes, and 1 MiB is the most");
    }
  }

  void set(long sequence, int length, int sourcePort, int destinationPort, int flags) {
    this.sequence = sequence;
    this.length = length;
    this.sourcePort = sourcePort;
    this.destinationPort = destinationPort;
    this.flags = flags;
    first = 0;
    second = 0;
  }

  /** Sets the one extension. */
  void extend(int type, long value) {
    // A cookie is its key and then its offset: the low half first.
    long aligned = type == COOKIE ? Long.rotateLeft(value, 32) : value << (64 - 8 * size(type));
    first = (long) type << 56 | aligned >>> 8;
    second = aligned << 56;
  }

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  /** Returns whether the frame is no message, and carries only what is in its header. */
  boolean isBare() {
    return (length | sourcePort | destinationPort) == 0;
  }

  boolean isSameMessage(Header other) {
    return sequence == other.sequence
        && length == other.length
        && sourcePort == other.sourcePort
        && destinationPort == other.destinationPort;
  }

  /** Returns an extension's value, or 0 if it is not there. */
  long extension(int wanted) {
    for (int at = 0; first != 0 && at < 16; ) {
      int type = extensionByte(at++);
      int size = size(type);
      if (size == 0 || at + size > 16) {
        break;
      } else if (type == wanted) {
        long value = 0;
        for (int i = 0; i < size; i++) {
          value = value << 8 | extensionByte(at + i);
        }
        return type == COOKIE ? Long.rotateLeft(value, 32) : value;
      }
      at += size;
    }
    return 0;
  }

  private int extensionByte(int index) {
    return (int) ((index < 8 ? first : second) >>> (56 - 8 * (index & 7))) & 0xff;
  }

  private static int size(int type) {
    return switch (type) {
      case VERSION, USED_KEY, GENERATION -> 4;
      case COOKIE -> 8;
      case PATHS -> 2;
      default -> 0;
    };
  }

  /** The ones' complement sum of RFC 1071. */
  private long sum(long ports, long marks) {
    long sum = halves(sequence) + halves(acknowledgement) + halves(ports) + halves(marks);
    sum += halves(first) + halves(second);
    sum = (sum & 0xffff) + (sum >>> 16);
    sum = (sum & 0xffff) + (sum >>> 16);
    return (sum & 0xffff) + (sum >>> 16);
  }

  private static long halves(long word) {
    return (word >>> 32) + (word & LOW);
  }
}
