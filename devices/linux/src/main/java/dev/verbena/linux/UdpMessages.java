package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** An array of {@code struct mmsghdr}, each with a name, one buffer and room for control data. */
abstract sealed class UdpMessages permits UdpSender, UdpReceiver {
  static final int HEADER_BYTES = 64;
  static final int NAME_LENGTH = 8;
  static final int CONTROL_LENGTH = 40;
  static final int MESSAGE_LENGTH = 56;
  static final int CONTROL_BYTES = 144;
  static final int CONTROL_HEADER = 16;
  static final int IP_TOS = 1;
  static final int IP_TTL = 2;
  static final int IPV6_HOPLIMIT = 52;
  static final int IPV6_TCLASS = 67;

  private static final int IOVEC_BYTES = 16;
  private static final int EXTRA_BYTES = SocketName.BYTES + IOVEC_BYTES + CONTROL_BYTES;

  final int capacity;
  final MemorySegment headers;
  final MemorySegment data;

  UdpMessages(int capacity, int dataBytes) {
    this.capacity = capacity;
    Arena arena = Arena.ofAuto();
    data = arena.allocate(dataBytes, 64);
    headers = arena.allocate((long) capacity * (HEADER_BYTES + EXTRA_BYTES), 64);
    for (int i = 0; i < capacity; i++) {
      headers.set(JAVA_LONG, header(i), headers.address() + name(i));
      headers.set(JAVA_LONG, header(i) + 16, headers.address() + iovec(i));
      headers.set(JAVA_LONG, header(i) + 24, 1);
      headers.set(JAVA_LONG, header(i) + 32, headers.address() + control(i));
    }
  }

  static long header(int index) {
    return (long) index * HEADER_BYTES;
  }

  final long name(int index) {
    return header(capacity) + (long) index * EXTRA_BYTES;
  }

  final long control(int index) {
    return iovec(index) + IOVEC_BYTES;
  }

  final void setBuffer(int index, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, data.byteSize());
    headers.set(JAVA_LONG, iovec(index), data.address() + offset);
    headers.set(JAVA_LONG, iovec(index) + 8, length);
  }

  final long addressOf(int index) {
    return headers.address() + header(index);
  }

  private long iovec(int index) {
    return name(index) + SocketName.BYTES;
  }
}
