package dev.verbena.iwarp;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;

/**
 * Estimates how much a TCP segment carries: RFC 5044's EMSS. The JDK does not tell the size that
 * the peer announced, so a link's jumbo frames are not counted on.
 */
final class SegmentSize {
  private static final int LEAST_MTU = 576;
  private static final int ETHERNET_MTU = 1500;
  private static final int IPV4_BYTES = 20;
  private static final int IPV6_BYTES = 40;
  private static final int TCP_WITH_TIMESTAMPS_BYTES = 32;

  private SegmentSize() {}

  /** Returns the size for a connection from a local address. */
  static int from(InetAddress local) {
    return of(linkMtu(local), local instanceof Inet6Address);
  }

  static int of(int mtu, boolean ipv6) {
    return Math.clamp(mtu, LEAST_MTU, ETHERNET_MTU)
        - (ipv6 ? IPV6_BYTES : IPV4_BYTES)
        - TCP_WITH_TIMESTAMPS_BYTES;
  }

  private static int linkMtu(InetAddress local) {
    try {
      NetworkInterface link = NetworkInterface.getByInetAddress(local);
      return link == null ? ETHERNET_MTU : link.getMTU();
    } catch (SocketException gone) {
      return ETHERNET_MTU;
    }
  }
}
