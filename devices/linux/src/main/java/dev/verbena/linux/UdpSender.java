package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;

/** Sends several UDP messages in one system call. For one thread at a time; allocates nothing. */
public final class UdpSender extends UdpMessages {
  private static final int CONTROL_ENTRY = 24;

  public UdpSender(int messages, int dataBytes) {
    super(messages, dataBytes);
  }

  /** Returns the memory that messages are sent from. */
  public MemorySegment data() {
    return data;
  }

  /**
   * Says what a message holds, and clears its options.
   *
   * @param segment the size of the packets that the kernel cuts it into, if less than the length
   */
  public void setData(int index, int offset, int length, int segment) {
    setBuffer(index, offset, length);
    headers.set(JAVA_LONG, header(index) + CONTROL_LENGTH, 0);
    if (segment < length) {
      headers.set(
          JAVA_SHORT,
          addControl(index, UdpSocket.SOL_UDP, UdpSocket.UDP_SEGMENT, Short.BYTES),
          (short) segment);
    }
  }

  /** Says where a message goes. Of an IPv4 address, only the low 32 bits count. */
  public void setDestination(int index, boolean ipv6, long high, long low, int port, int scope) {
    int length =
        ipv6
            ? SocketName.putIpv6(headers, name(index), high, low, port, scope)
            : SocketName.putIpv4(headers, name(index), (int) low, port);
    headers.set(JAVA_INT, header(index) + NAME_LENGTH, length);
  }

  /** After {@link #setData}, sets fields of the IP header. 0 leaves the socket's own value. */
  public void setIpFields(int index, boolean ipv6, int hopLimit, int trafficClass) {
    int level = ipv6 ? UdpSocket.SOL_IPV6 : UdpSocket.SOL_IP;
    if (hopLimit != 0) {
      headers.set(
          JAVA_INT,
          addControl(index, level, ipv6 ? IPV6_HOPLIMIT : IP_TTL, Integer.BYTES),
          hopLimit);
    }
    if (trafficClass != 0) {
      headers.set(
          JAVA_INT,
          addControl(index, level, ipv6 ? IPV6_TCLASS : IP_TOS, Integer.BYTES),
          trafficClass);
    }
  }

  /** Returns how many of the messages left, or a negated error number if the first did not. */
  public int send(int fd, int first, int count) {
    Objects.checkFromIndexSize(first, count, capacity);
    try {
      return (int) Syscall.SENDMMSG.retrying(fd, addressOf(first), count, 0);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Returns where the value goes. */
  private long addControl(int index, int level, int type, int bytes) {
    long used = headers.get(JAVA_LONG, header(index) + CONTROL_LENGTH);
    Objects.checkFromIndexSize(used, CONTROL_ENTRY, CONTROL_BYTES);
    long at = control(index) + used;
    headers.set(JAVA_LONG, at, CONTROL_HEADER + bytes);
    headers.set(JAVA_INT, at + 8, level);
    headers.set(JAVA_INT, at + 12, type);
    headers.set(JAVA_LONG, header(index) + CONTROL_LENGTH, used + CONTROL_ENTRY);
    return at + CONTROL_HEADER;
  }
}
