package dev.verbena.roce.port;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.support.SocketFailures;
import dev.verbena.roce.wire.Packet;
import dev.verbena.soft.LocalAddresses;
import java.net.DatagramSocket;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;

/** What the host's routing table and interfaces say of a path. Nothing here sends a packet. */
public final class Routes {
  private static final int MIN_MTU = 256;
  private static final int ETHERNET_MTU = 1500;
  private static final int IP_AND_UDP_BYTES = 48;

  private Routes() {}

  /** Returns the local address from which the host reaches a peer. */
  public static InetAddress sourceFor(InetAddress peer) {
    if (peer.isLoopbackAddress()) {
      return peer instanceof Inet6Address ? peer : InetAddress.ofLiteral("127.0.0.1");
    }
    try (DatagramSocket probe = new DatagramSocket()) {
      probe.connect(new InetSocketAddress(peer, Packet.UDP_PORT));
      return probe.getLocalAddress();
    } catch (SocketException e) {
      throw SocketFailures.isAtDescriptorLimit()
          ? SocketFailures.ofOpen("look up a route", e)
          : unreachable(peer, String.valueOf(e.getMessage()));
    }
  }

  /** Returns the largest InfiniBand MTU that fits the link of a local address. */
  public static int mtu(InetAddress local) {
    int room = linkMtu(local) - IP_AND_UDP_BYTES - Packet.MAX_OVERHEAD;
    return Integer.highestOneBit(Math.clamp(room, MIN_MTU, Packet.MAX_PAYLOAD));
  }

  public static RdmaException unreachable(InetAddress peer, String why) {
    return new RdmaException(
        Reason.UNREACHABLE,
        "The roce device cannot reach " + peer.getHostAddress() + ": " + why,
        "Check the address, the local address if you gave one, and 'ip route'.");
  }

  static void checkLocal(InetAddress local) {
    if (!LocalAddresses.contains(local)) {
      throw Failures.addressUnavailable("roce", local, LocalAddresses.all());
    }
  }

  private static int linkMtu(InetAddress local) {
    if (local.isLoopbackAddress()) {
      return Integer.MAX_VALUE;
    }
    try {
      NetworkInterface link = NetworkInterface.getByInetAddress(local);
      return link == null ? ETHERNET_MTU : link.getMTU();
    } catch (SocketException gone) {
      return ETHERNET_MTU;
    }
  }
}
