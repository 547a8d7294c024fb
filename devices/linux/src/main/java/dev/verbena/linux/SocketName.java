package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** {@code struct sockaddr_in} and {@code sockaddr_in6}. An IPv4 address reads as ::ffff:a.b.c.d. */
final class SocketName {
  static final int BYTES = 32;

  private static final ValueLayout.OfShort SHORT = JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfInt INT = JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG = JAVA_LONG.withOrder(ByteOrder.BIG_ENDIAN);

  private SocketName() {}

  /** Returns the name's length. */
  static int putIpv4(MemorySegment memory, long at, int host, int port) {
    memory.set(JAVA_SHORT, at, (short) UdpSocket.AF_INET);
    memory.set(SHORT, at + 2, (short) port);
    memory.set(INT, at + 4, host);
    return 16;
  }

  /** Returns the name's length. */
  static int putIpv6(MemorySegment memory, long at, long high, long low, int port, int scope) {
    memory.set(JAVA_SHORT, at, (short) UdpSocket.AF_INET6);
    memory.set(SHORT, at + 2, (short) port);
    memory.set(INT, at + 4, 0);
    memory.set(LONG, at + 8, high);
    memory.set(LONG, at + 16, low);
    memory.set(JAVA_INT, at + 24, scope);
    return 28;
  }

  static int port(MemorySegment memory, long at) {
    return Short.toUnsignedInt(memory.get(SHORT, at + 2));
  }

  static long high(MemorySegment memory, long at) {
    return isIpv4(memory, at) ? 0 : memory.get(LONG, at + 8);
  }

  static long low(MemorySegment memory, long at) {
    return isIpv4(memory, at)
        ? 0xffffL << 32 | Integer.toUnsignedLong(memory.get(INT, at + 4))
        : memory.get(LONG, at + 16);
  }

  private static boolean isIpv4(MemorySegment memory, long at) {
    return memory.get(JAVA_SHORT, at) == UdpSocket.AF_INET;
  }
}
