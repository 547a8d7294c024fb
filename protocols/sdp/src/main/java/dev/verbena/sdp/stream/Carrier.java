package dev.verbena.sdp.stream;

import dev.verbena.core.Capability;
import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.net.InetSocketAddress;
import java.time.Duration;

/** What SDP needs to know about a device. */
final class Carrier {
  /** A listener answers without its program, so a longer silence means that it is not SDP's. */
  static final Duration TIMEOUT =
      Duration.ofMillis(Math.max(1, Long.getLong("verbena.sdp.connectMillis", 5000)));

  private Carrier() {}

  /**
   * Returns whether the device has SDP's own service ids. If not, SDP uses ordinary ports, and the
   * client sends the first message as iWARP demands.
   */
  static boolean hasServiceIds(Device device) {
    return device.supports(Capability.SERVICE_IDS) && !holdsTcpPorts(device);
  }

  /** Refuses a device on which SDP and TCP cannot have the same port. */
  static void checkFitsBesideTcp(Device device) {
    if (holdsTcpPorts(device)) {
      throw new RdmaException(
          Reason.UNSUPPORTED,
          "The iwarp device runs on TCP's own ports",
          "Use SDP alone on this port, or another device.");
    }
  }

  static String text(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  private static boolean holdsTcpPorts(Device device) {
    return device.name().equals("iwarp");
  }
}
