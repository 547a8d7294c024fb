package dev.verbena.roce;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.roce.cm.Request;
import dev.verbena.roce.port.PortLease;
import dev.verbena.roce.port.Ports;
import dev.verbena.roce.port.Routes;
import dev.verbena.roce.wire.IpHeader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** The way from a connection to the listener that it calls. The source port is only a label. */
record Route(InetSocketAddress source, InetSocketAddress target, PortLease dataPort, int mtu) {
  static Route find(RoceDevice device, ConnectionOptions options, InetSocketAddress address) {
    InetAddress host =
        address.getAddress().isAnyLocalAddress()
            ? InetAddress.getLoopbackAddress()
            : address.getAddress();
    if (host.isMulticastAddress() || address.getPort() == 0) {
      throw Routes.unreachable(host, "a connection needs one host's address and a port");
    }
    InetSocketAddress asked = options.localAddress().orElseGet(() -> new InetSocketAddress(0));
    InetAddress local =
        asked.getAddress().isAnyLocalAddress() ? Routes.sourceFor(host) : asked.getAddress();
    PortLease dataPort = device.ports().toward(local, host);
    if (local.getClass() != host.getClass()) {
      throw Routes.unreachable(host, local.getHostAddress() + " is of the other IP version");
    }
    return new Route(
        Ports.withPort(new InetSocketAddress(local, asked.getPort())),
        new InetSocketAddress(host, address.getPort()),
        dataPort,
        Math.min(device.settings().mtu(), Routes.mtu(local)));
  }

  /** Returns a request's private data, with the IP header in front if the service has one. */
  byte[] privateData(ConnectionOptions options) {
    if (options.servicePrefix() != ConnectionOptions.IP_SERVICE_PREFIX) {
      return options.privateData();
    }
    ByteBuffer data = ByteBuffer.allocate(Request.PRIVATE_BYTES);
    new IpHeader(source, target.getAddress()).write(data, 0);
    return data.put(IpHeader.BYTES, options.privateData()).array();
  }
}
