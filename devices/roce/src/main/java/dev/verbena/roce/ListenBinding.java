package dev.verbena.roce;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.roce.cm.ConnectionManager;
import dev.verbena.roce.cm.Exchange;
import dev.verbena.roce.cm.Rejection;
import dev.verbena.roce.cm.Request;
import dev.verbena.roce.port.PortLease;
import dev.verbena.roce.port.Routes;
import dev.verbena.roce.wire.IpHeader;
import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.UdpAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Where a listener takes requests at one of its addresses.
 *
 * <p>One process at most can hold an address's standard UDP port, and all share the loopback
 * address. There, requests go to the UDP port that has the listener's number, and are answered from
 * the device's own port, which then carries the connection.
 */
final class ListenBinding {
  private final RoceDevice device;
  private final RoceListener listener;
  private final InetSocketAddress address;
  private final PortLease dataPort;
  private final PortLease requestPort;
  private final ConnectionManager manager;
  private final int mtu;

  ListenBinding(RoceDevice device, RoceListener listener, InetSocketAddress address) {
    this.device = device;
    this.listener = listener;
    this.address = address;
    InetAddress host = address.getAddress();
    dataPort =
        host.isLoopbackAddress() ? device.ports().toward(host, host) : device.ports().at(host);
    manager = ListenerRegistry.of(dataPort.port()).manager;
    mtu = Math.min(device.settings().mtu(), Routes.mtu(host));
    requestPort = host.isLoopbackAddress() ? borrow() : dataPort;
    if (ListenerRegistry.of(requestPort.port()).bindings.putIfAbsent(serviceId(), this) != null) {
      close();
      throw new PortTaken();
    }
  }

  /** The listener's own port is in use, so another may do. */
  static final class PortTaken extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** Returns the UDP address at which a listener takes requests. */
  static UdpAddress of(InetSocketAddress listener, int standardPort) {
    InetAddress host = listener.getAddress();
    return new UdpAddress(host, host.isLoopbackAddress() ? listener.getPort() : standardPort);
  }

  boolean receive(Mad mad, UdpAddress from) {
    return manager.receive(mad, from, (exchange, request) -> admit(exchange, request, from));
  }

  void close() {
    ListenerRegistry.of(requestPort.port()).bindings.remove(serviceId(), this);
    if (requestPort != dataPort) {
      device.ports().giveBack(requestPort);
    }
  }

  private long serviceId() {
    return listener.options().servicePrefix() + address.getPort();
  }

  private PortLease borrow() {
    try {
      return device.ports().borrow(address);
    } catch (RdmaException e) {
      throw e.reason() == Reason.ADDRESS_IN_USE ? new PortTaken() : e;
    }
  }

  private void admit(Exchange exchange, Request request, UdpAddress from) {
    byte[] data = request.offer().privateData();
    int port = request.sourcePort();
    long prefix = listener.options().servicePrefix();
    if (prefix == ConnectionOptions.IP_SERVICE_PREFIX) {
      IpHeader header = IpHeader.read(ByteBuffer.wrap(data), 0);
      if (header == null) {
        exchange.reject(Rejection.because(Rejection.UNSUPPORTED));
        return;
      }
      // The address is taken from the packet, which is harder to make up than the header.
      port = header.source().getPort();
      data = Arrays.copyOfRange(data, IpHeader.BYTES, data.length);
    }
    if (request.mtu() > mtu) {
      exchange.reject(Rejection.because(Rejection.WRONG_MTU));
      return;
    } else if (requestPort != dataPort) {
      exchange.sendReceipt();
    }
    InetSocketAddress remote = new InetSocketAddress(from.host(), port);
    Incoming call = new Incoming(dataPort, exchange, request, from);
    listener.offer(new RoceRequest(device, address, remote, prefix, data, call));
  }

  /** A request that has come, and the port that will carry its connection. */
  record Incoming(PortLease dataPort, Exchange exchange, Request request, UdpAddress from) {}
}
