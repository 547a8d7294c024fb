package dev.verbena.core;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * Reads the {@value #BYTES} bytes that come before a received datagram's data. They are an IPv6
 * header, or 20 undefined bytes and an IPv4 header. Only the methods that return a GID allocate.
 */
public final class RouteHeader {
  /** The header's length, and so where the data starts in a receive. */
  public static final int BYTES = 40;

  private static final int IPV4 = 20;
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

  private RouteHeader() {}

  /** Returns the sender's GID. */
  public static Gid source(MemorySegment memory, long offset) {
    return gid(memory, offset, 0);
  }

  /** Returns the GID that the datagram was sent to: this host's, or a group's. */
  public static Gid destination(MemorySegment memory, long offset) {
    return gid(memory, offset, 1);
  }

  /** Returns whether the datagram came from a host. */
  public static boolean isFrom(MemorySegment memory, long offset, Gid source) {
    return matches(memory, offset, 0, source);
  }

  /** Returns whether the datagram was sent to a host or a group. */
  public static boolean isTo(MemorySegment memory, long offset, Gid destination) {
    return matches(memory, offset, 1, destination);
  }

  /** Returns what was left of the TTL. */
  public static int hopLimit(MemorySegment memory, long offset) {
    return memory.get(JAVA_BYTE, offset + (isIpv4(memory, offset) ? IPV4 + 8 : 7)) & 0xff;
  }

  /** Returns the IP traffic class, with the ECN bits. */
  public static int trafficClass(MemorySegment memory, long offset) {
    return isIpv4(memory, offset)
        ? memory.get(JAVA_BYTE, offset + IPV4 + 1) & 0xff
        : memory.get(INT, offset) >>> 20 & 0xff;
  }

  private static Gid gid(MemorySegment memory, long offset, int which) {
    return isIpv4(memory, offset)
        ? new Gid(0, Gid.mapped(memory.get(INT, offset + IPV4 + 12 + 4L * which)))
        : new Gid(
            memory.get(LONG, offset + 8 + 16L * which),
            memory.get(LONG, offset + 16 + 16L * which));
  }

  private static boolean matches(MemorySegment memory, long offset, int which, Gid gid) {
    return isIpv4(memory, offset)
        ? gid.isIpv4() && (int) gid.low() == memory.get(INT, offset + IPV4 + 12 + 4L * which)
        : gid.high() == memory.get(LONG, offset + 8 + 16L * which)
            && gid.low() == memory.get(LONG, offset + 16 + 16L * which);
  }

  /** The undefined bytes can look like IPv6; then a valid IPv4 checksum decides. */
  private static boolean isIpv4(MemorySegment memory, long offset) {
    if (memory.get(INT, offset) >>> 28 != 6) {
      return true;
    }
    if (memory.get(JAVA_BYTE, offset + IPV4) != 0x45) {
      return false;
    }
    long sum = 0;
    for (int at = IPV4; at < BYTES; at += 4) {
      sum += Integer.toUnsignedLong(memory.get(INT, offset + at));
    }
    return sum % 0xffff == 0;
  }
}
