package dev.verbena.roce.datagram;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Errno;
import dev.verbena.linux.Multicast;
import dev.verbena.linux.UdpSocket;
import dev.verbena.roce.port.Routes;
import dev.verbena.roce.wire.Packet;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;

/**
 * Asks the kernel whether it could send from one address to another. A send cannot report that it
 * went nowhere, so this is found out at setup. Nothing here sends a packet.
 */
final class RouteCheck {
  /** The index of the loopback interface, in every network namespace. */
  private static final int LOOPBACK = 1;

  private RouteCheck() {}

  static void checkHost(InetAddress local, InetAddress host) {
    int result = route(local, host, 0);
    if (result < 0) {
      throw Routes.unreachable(
          host,
          "there is no route from %s (%s)".formatted(local.getHostAddress(), Errno.text(-result)));
    }
  }

  /** Returns the index of the interface on which a local address meets a group. */
  static int linkTo(InetAddress local, InetAddress group) {
    NetworkInterface link;
    try {
      // The loopback interface answers to all of 127.0.0.0/8, and lists only one address.
      link =
          local.isLoopbackAddress()
              ? NetworkInterface.getByIndex(LOOPBACK)
              : NetworkInterface.getByInetAddress(local);
      if (link == null || !link.isUp()) {
        throw cannotJoin(local, group, "its interface is down");
      } else if (!link.supportsMulticast() && !link.isLoopback()) {
        throw cannotJoin(local, group, link.getName() + " has multicast turned off");
      }
    } catch (SocketException e) {
      throw cannotJoin(local, group, "its interface has gone (" + e.getMessage() + ")");
    }
    int result = route(local, group, link.getIndex());
    if (result < 0) {
      throw cannotJoin(
          local,
          group,
          "%s has no route for it (%s)".formatted(link.getName(), Errno.text(-result)));
    }
    return link.getIndex();
  }

  /** Returns 0 or a negated error number. The link counts only for a group. */
  private static int route(InetAddress local, InetAddress to, int link) {
    int probe = UdpSocket.open(local instanceof Inet6Address, 0);
    try {
      int result = UdpSocket.bind(probe, new InetSocketAddress(local, 0));
      if (result == 0 && to.isMulticastAddress()) {
        result = Multicast.sendOn(probe, local, link);
      }
      return result < 0
          ? result
          : UdpSocket.connect(probe, new InetSocketAddress(to, Packet.UDP_PORT));
    } finally {
      Descriptors.close(probe);
    }
  }

  private static RdmaException cannotJoin(InetAddress local, InetAddress group, String why) {
    return new RdmaException(
        Reason.UNREACHABLE,
        "Cannot join %s from %s: %s".formatted(group.getHostAddress(), local.getHostAddress(), why),
        "Use the address of an interface that 'ip link' shows as UP and MULTICAST. Loopback carries"
            + " IPv4 groups only.");
  }
}
