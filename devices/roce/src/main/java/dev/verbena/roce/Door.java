package dev.verbena.roce;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.roce.cm.Exchange;
import dev.verbena.roce.cm.Manager;
import dev.verbena.roce.cm.Rejection;
import dev.verbena.roce.cm.Request;
import dev.verbena.roce.port.Lease;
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
final class Door {
  private final RoceDevice device;
  private final RoceListener listener;
  private final InetSocketAddress address;
  private final Lease home;
  private final Lease entrance;
  private final Manager manager;
  private final int mtu;

  Door(RoceDevice device, RoceListener listener, InetSocketAddress address) {
    this.device = device;
    this.listener = listener;
    this.address = address;
    InetAddress host = address.getAddress();
    home = host.isLoopbackAddress() ? device.ports().toward(host, host) : device.ports().at(host);
    manager = Switchboard.of(home.port()).manager;
    mtu = Math.min(device.settings().mtu(), Routes.mtu(host));
    entrance = host.isLoopbackAddress() ? borrow() : home;
    if (Switchboard.of(entrance.port()).doors.putIfAbsent(serviceId(), this) != null) {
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

  boolean knock(Mad mad, UdpAddress from) {
    return manager.receive(mad, from, (exchange, request) -> admit(exchange, request, from));
  }

  void close() {
    Switchboard.of(entrance.port()).doors.remove(serviceId(), this);
    if (entrance != home) {
      device.ports().giveBack(entrance);
    }
  }

  private long serviceId() {
    return listener.options().servicePrefix() + address.getPort();
  }

  private Lease borrow() {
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
    } else if (entrance != home) {
      exchange.sendReceipt();
    }
    InetSocketAddress remote = new InetSocketAddress(from.host(), port);
    Call call = new Call(home, exchange, request, from);
    listener.offer(new RoceRequest(device, address, remote, prefix, data, call));
  }

  /** A request that has come, and the port at which its connection will live. */
  record Call(Lease home, Exchange exchange, Request request, UdpAddress from) {}
}
