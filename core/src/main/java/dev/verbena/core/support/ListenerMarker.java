package dev.verbena.core.support;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;

/**
 * Tells the processes of one host that a TCP port is an {@code iwarp} listener's. From outside, a
 * paused listener and a TCP server that waits for its own protocol look the same.
 *
 * <p>The marker is a UDP socket on a loopback address made from the port. Nothing is sent to it,
 * and the kernel removes it when its process ends.
 */
public final class ListenerMarker {
  private static final int UDP_PORT = 14_791;

  private ListenerMarker() {}

  /** Marks a port until the result is closed. Where the system cannot, the result marks nothing. */
  public static DatagramChannel hold(int port) throws IOException {
    DatagramChannel marker = DatagramChannel.open(StandardProtocolFamily.INET);
    try {
      marker.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address(port));
    } catch (IOException _) {
      // The same failure makes isAbsent say no.
    }
    return marker;
  }

  /** Returns true only if the address is this host's, and is known to have no such listener. */
  public static boolean isAbsent(InetSocketAddress listener) {
    try (DatagramChannel probe = DatagramChannel.open(StandardProtocolFamily.INET)) {
      InetAddress host = listener.getAddress();
      if (host.isLoopbackAddress() || NetworkInterface.getByInetAddress(host) != null) {
        probe.bind(address(listener.getPort()));
        return true;
      }
      return false;
    } catch (IOException _) {
      return false;
    }
  }

  private static InetSocketAddress address(int port) throws IOException {
    byte[] host = {127, 86, (byte) (port >> 8), (byte) port};
    return new InetSocketAddress(InetAddress.getByAddress(host), UDP_PORT);
  }
}
