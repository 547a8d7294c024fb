package dev.verbena.roce.datagram;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.roce.port.Routes;
import dev.verbena.roce.wire.Packet;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;

/**
 * Asks the kernel whether it could send from one address to another. A send cannot report that it
 * went nowhere, so this is found out at setup. Nothing here sends a packet.
 */
final class Reach {
  private Reach() {}

  static void checkHost(InetAddress local, InetAddress host) {
    try (DatagramChannel probe = probe(local)) {
      probe.connect(new InetSocketAddress(host, Packet.UDP_PORT));
    } catch (IOException e) {
      throw Routes.unreachable(
          host, "there is no route from %s (%s)".formatted(local.getHostAddress(), e.getMessage()));
    }
  }

  /** Returns the index of the interface on which a local address meets a group. */
  static int linkTo(InetAddress local, InetAddress group) {
    try (DatagramChannel probe = probe(local)) {
      // The loopback interface answers to all of 127.0.0.0/8, and lists only one address.
      NetworkInterface link =
          local.isLoopbackAddress()
              ? NetworkInterface.getByIndex(1)
              : NetworkInterface.getByInetAddress(local);
      if (link == null || !link.isUp()) {
        throw cannotJoin(local, group, "its interface is down");
      } else if (!link.supportsMulticast() && !link.isLoopback()) {
        throw cannotJoin(local, group, link.getName() + " has multicast turned off");
      }
      probe.setOption(StandardSocketOptions.IP_MULTICAST_IF, link);
      probe.connect(new InetSocketAddress(group, Packet.UDP_PORT));
      return link.getIndex();
    } catch (IOException e) {
      throw cannotJoin(
          local, group, "its interface has no route for the group (" + e.getMessage() + ")");
    }
  }

  private static DatagramChannel probe(InetAddress local) throws IOException {
    DatagramChannel probe =
        DatagramChannel.open(
            local instanceof Inet6Address
                ? StandardProtocolFamily.INET6
                : StandardProtocolFamily.INET);
    try {
      return probe.bind(new InetSocketAddress(local, 0));
    } catch (IOException e) {
      probe.close();
      throw e;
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
