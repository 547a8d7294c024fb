package dev.verbena.linux;

import static dev.verbena.linux.UdpSocket.SOL_IP;
import static dev.verbena.linux.UdpSocket.SOL_IPV6;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** IP multicast on a {@link UdpSocket}. Each call returns 0 or a negated error number. */
public final class Multicast {
  private static final int SO_REUSEADDR = 2;
  private static final int IP_MULTICAST_IF = 32;
  private static final int IP_ADD_MEMBERSHIP = 35;
  private static final int IP_MULTICAST_ALL = 49;
  private static final int IPV6_MULTICAST_IF = 17;
  private static final int IPV6_ADD_MEMBERSHIP = 20;
  private static final int SO_BINDTOIFINDEX = 62;

  private Multicast() {}

  /** Binds a socket to a group's address, beside any other subscribers, and joins on one link. */
  public static int subscribe(int fd, InetSocketAddress group, int link) {
    boolean ipv6 = group.getAddress() instanceof Inet6Address;
    UdpSocket.set(fd, UdpSocket.SOL_SOCKET, SO_REUSEADDR, 1);
    // Otherwise it would also hear the group on links where other sockets have joined it.
    if (ipv6) {
      UdpSocket.set(fd, UdpSocket.SOL_SOCKET, SO_BINDTOIFINDEX, link);
    } else {
      UdpSocket.set(fd, SOL_IP, IP_MULTICAST_ALL, 0);
    }
    int result = UdpSocket.bind(fd, group);
    return result < 0
        ? result
        : UdpSocket.set(
            fd,
            ipv6 ? SOL_IPV6 : SOL_IP,
            ipv6 ? IPV6_ADD_MEMBERSHIP : IP_ADD_MEMBERSHIP,
            request(group.getAddress(), link));
  }

  /** Picks the link on which a socket sends to groups. */
  public static int sendOn(int fd, InetAddress local, int link) {
    return local instanceof Inet6Address
        ? UdpSocket.set(fd, SOL_IPV6, IPV6_MULTICAST_IF, link)
        : UdpSocket.set(fd, SOL_IP, IP_MULTICAST_IF, request(local, link));
  }

  /** Returns {@code struct ip_mreqn} or {@code ipv6_mreq}: an address, and last the link. */
  private static byte[] request(InetAddress address, int link) {
    int bytes = address instanceof Inet6Address ? 20 : 12;
    return ByteBuffer.allocate(bytes)
        .order(ByteOrder.nativeOrder())
        .put(address.getAddress())
        .putInt(bytes - Integer.BYTES, link)
        .array();
  }
}
