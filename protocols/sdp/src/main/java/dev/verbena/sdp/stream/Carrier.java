package dev.verbena.sdp.stream;

import dev.verbena.core.Capability;
import dev.verbena.core.Device;
import dev.verbena.sdp.protocol.Layout;
import java.net.InetSocketAddress;
import java.time.Duration;

/** What SDP needs to know about a device. */
final class Carrier {
  /** How long a handshake may take where another way to the peer is left, or none is needed. */
  static final Duration TIMEOUT = Duration.ofSeconds(5);

  /** How long a peer may be stopped. It is about as long as TCP sends again without an answer. */
  static final Duration LONGEST_PAUSE = Duration.ofMinutes(15);

  private Carrier() {}

  /**
   * Returns whether the device has SDP's own service ids. If not, SDP uses ordinary ports, and the
   * client sends the first message as iWARP demands.
   */
  static boolean hasServiceIds(Device device) {
    return device.supports(Capability.SERVICE_IDS) && !holdsTcpPorts(device);
  }

  /** Returns a layout without the deep queues of a long path, if the device cannot have one. */
  static Layout fit(Device device, Layout layout) {
    return device.name().equals("shm") ? layout.onOneHost() : layout;
  }

  static String text(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  static boolean holdsTcpPorts(Device device) {
    return device.name().equals("iwarp");
  }
}
