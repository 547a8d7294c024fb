package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/** Takes several UDP messages in one system call. For one thread at a time; allocates nothing. */
public final class UdpReceiver extends UdpMessages {
  private static final int MESSAGE_BYTES = 1 << 16;
  private static final int MSG_ERRQUEUE = 0x2000;
  private static final int ECN_CE = 3;

  private int used;

  public UdpReceiver(int messages) {
    super(messages, messages * MESSAGE_BYTES);
    for (int i = 0; i < messages; i++) {
      setBuffer(i, offset(i), MESSAGE_BYTES);
    }
    used = messages;
  }

  /** Returns the memory that messages arrive in. */
  public MemorySegment data() {
    return data;
  }

  /** Takes some waiting messages, and returns how many, or a negated error number. */
  public int receive(int fd) {
    // After a silence one message is likely, and the kernel's look for a second would delay it.
    return receive(fd, used > 0 ? capacity : 1, 0);
  }

  /** As {@link #receive}, for what came back by ICMP. The address is the one it was sent to. */
  public int receiveErrors(int fd) {
    return receive(fd, capacity, MSG_ERRQUEUE);
  }

  public int offset(int index) {
    return index * MESSAGE_BYTES;
  }

  public int length(int index) {
    return headers.get(JAVA_INT, header(index) + MESSAGE_LENGTH);
  }

  /** Returns the size of the packets that a message was joined from. The last may be shorter. */
  public int segment(int index) {
    int segment = control(index, UdpSocket.SOL_UDP, UdpSocket.UDP_GRO);
    return segment > 0 ? segment : length(index);
  }

  /** Returns what was left of a message's TTL, after {@link UdpSocket#keepIpFields}. */
  public int hopLimit(int index, boolean ipv6) {
    return ipField(index, ipv6, ipv6 ? IPV6_HOPLIMIT : IP_TTL);
  }

  /** Returns a message's traffic class, after {@link UdpSocket#keepIpFields}. */
  public int trafficClass(int index, boolean ipv6) {
    return ipField(index, ipv6, ipv6 ? IPV6_TCLASS : IP_TOS);
  }

  /** Returns whether a message's ECN bits say "congestion experienced", if they were kept. */
  public boolean isMarked(int index, boolean ipv6) {
    int field =
        ipv6
            ? control(index, UdpSocket.SOL_IPV6, IPV6_TCLASS)
            : control(index, UdpSocket.SOL_IP, IP_TOS);
    return field != -1 && (field & ECN_CE) == ECN_CE;
  }

  /** Returns why a message from {@link #receiveErrors} came back. */
  public int errno(int index) {
    return Math.max(
        control(index, UdpSocket.SOL_IP, UdpSocket.IP_RECVERR),
        control(index, UdpSocket.SOL_IPV6, UdpSocket.IPV6_RECVERR));
  }

  /** Returns the first half of the sender's address, with IPv4 as ::ffff:a.b.c.d. */
  public long addressHigh(int index) {
    return SocketName.high(headers, name(index));
  }

  public long addressLow(int index) {
    return SocketName.low(headers, name(index));
  }

  public int port(int index) {
    return SocketName.port(headers, name(index));
  }

  /** Returns the first 32 bits of a message's control data of some kind, or -1 if it has none. */
  public int control(int index, int level, int type) {
    long end = control(index) + headers.get(JAVA_LONG, header(index) + CONTROL_LENGTH);
    for (long at = control(index); at + CONTROL_HEADER < end; ) {
      if (headers.get(JAVA_INT, at + 8) == level && headers.get(JAVA_INT, at + 12) == type) {
        return headers.get(JAVA_INT, at + CONTROL_HEADER);
      }
      at += (headers.get(JAVA_LONG, at) + 7) & ~7;
    }
    return -1;
  }

  private int ipField(int index, boolean ipv6, int type) {
    // IPv4's traffic class is a single byte, which on a little-endian machine is the low one.
    return control(index, ipv6 ? UdpSocket.SOL_IPV6 : UdpSocket.SOL_IP, type) & 0xff;
  }

  private int receive(int fd, int most, int flags) {
    for (int i = 0; i < used; i++) {
      headers.set(JAVA_INT, header(i) + NAME_LENGTH, SocketName.BYTES);
      headers.set(JAVA_LONG, header(i) + CONTROL_LENGTH, CONTROL_BYTES);
    }
    try {
      used = (int) Syscall.RECVMMSG.polling(fd, addressOf(0), most, flags);
    } finally {
      Reference.reachabilityFence(this);
    }
    return used;
  }
}
