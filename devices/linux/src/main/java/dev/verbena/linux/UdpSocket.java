package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Non-blocking UDP sockets. Calls that return a number give a negated error number on failure. */
public final class UdpSocket {
  public static final int SOL_SOCKET = 1;
  public static final int SOL_IP = 0;
  public static final int SOL_UDP = 17;
  public static final int SOL_IPV6 = 41;

  static final int AF_INET = 2;
  static final int AF_INET6 = 10;
  static final int UDP_SEGMENT = 103;
  static final int UDP_GRO = 104;
  static final int IP_RECVERR = 11;
  static final int IPV6_RECVERR = 25;

  private static final int SOCK_DGRAM = 2;
  private static final int SO_SNDBUF = 7;
  private static final int SO_RCVBUF = 8;
  private static final int IP_MTU_DISCOVER = 10;
  private static final int IPV6_MTU_DISCOVER = 23;
  private static final int IP_RECVTTL = 12;
  private static final int IP_RECVTOS = 13;
  private static final int IPV6_RECVHOPLIMIT = 51;
  private static final int IPV6_RECVTCLASS = 66;
  private static final int PMTUDISC_DO = 2;
  private static final int UDP_NO_CHECK6_RX = 102;

  private UdpSocket() {}

  /**
   * Returns a new socket that never fragments, and so sends the IPv4 id 0 while it is unconnected.
   * It takes packets with no checksum and, where the kernel can, several as one message.
   */
  public static int open(boolean ipv6, int bufferBytes) {
    int type = SOCK_DGRAM | Descriptors.CLOEXEC | Descriptors.NONBLOCK;
    long made = Syscall.SOCKET.call(ipv6 ? AF_INET6 : AF_INET, type, 0);
    int fd = (int) Errno.check(made, "make a UDP socket");
    set(fd, ipv6 ? SOL_IPV6 : SOL_IP, ipv6 ? IPV6_MTU_DISCOVER : IP_MTU_DISCOVER, PMTUDISC_DO);
    set(fd, SOL_UDP, UDP_NO_CHECK6_RX, 1);
    set(fd, SOL_UDP, UDP_GRO, 1);
    set(fd, SOL_SOCKET, SO_RCVBUF, bufferBytes);
    set(fd, SOL_SOCKET, SO_SNDBUF, bufferBytes);
    return fd;
  }

  public static int bind(int fd, InetSocketAddress address) {
    return call(Syscall.BIND, fd, address);
  }

  /** Looks up the route to an address. It sends nothing. */
  public static int connect(int fd, InetSocketAddress address) {
    return call(Syscall.CONNECT, fd, address);
  }

  private static int call(Syscall call, int fd, InetSocketAddress address) {
    ByteBuffer host = ByteBuffer.wrap(address.getAddress().getAddress());
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocate(SocketName.BYTES, Long.BYTES);
      int length =
          address.getAddress() instanceof Inet6Address six
              ? SocketName.putIpv6(
                  name, 0, host.getLong(), host.getLong(), address.getPort(), six.getScopeId())
              : SocketName.putIpv4(name, 0, host.getInt(), address.getPort());
      return (int) call.call(fd, name.address(), length);
    }
  }

  /** Keeps what ICMP says of sent packets, for {@link UdpReceiver#receiveErrors}. */
  public static void keepErrors(int fd, boolean ipv6) {
    set(fd, ipv6 ? SOL_IPV6 : SOL_IP, ipv6 ? IPV6_RECVERR : IP_RECVERR, 1);
  }

  /** Keeps each packet's TTL and traffic class, for {@link UdpReceiver}. */
  public static void keepIpFields(int fd, boolean ipv6) {
    set(fd, ipv6 ? SOL_IPV6 : SOL_IP, ipv6 ? IPV6_RECVHOPLIMIT : IP_RECVTTL, 1);
    keepTrafficClass(fd, ipv6);
  }

  /** Keeps each packet's traffic class alone. */
  public static void keepTrafficClass(int fd, boolean ipv6) {
    set(fd, ipv6 ? SOL_IPV6 : SOL_IP, ipv6 ? IPV6_RECVTCLASS : IP_RECVTOS, 1);
  }

  /** Returns whether the kernel can cut one message into packets. */
  public static boolean canSegment(int fd) {
    return set(fd, SOL_UDP, UDP_SEGMENT, 0) == 0;
  }

  /** Returns how much memory, overhead included, waiting packets may take. */
  public static int receiveBufferBytes(int fd) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment value = arena.allocate(JAVA_INT);
      MemorySegment length = arena.allocateFrom(JAVA_INT, Integer.BYTES);
      Errno.check(
          Syscall.GETSOCKOPT.call(fd, SOL_SOCKET, SO_RCVBUF, value.address(), length.address(), 0),
          "read a socket's buffer size");
      return value.get(JAVA_INT, 0);
    }
  }

  public static int set(int fd, int level, int option, int value) {
    return set(
        fd,
        level,
        option,
        ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.nativeOrder()).putInt(value).array());
  }

  public static int set(int fd, int level, int option, byte[] value) {
    try (Arena arena = Arena.ofConfined()) {
      long address = arena.allocateFrom(JAVA_BYTE, value).address();
      return (int) Syscall.SETSOCKOPT.call(fd, level, option, address, value.length, 0);
    }
  }
}
