package dev.verbena.roce.datagram;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.linux.UdpSocket;
import dev.verbena.roce.port.Endpoint;
import dev.verbena.roce.port.Port;
import dev.verbena.roce.port.PortLease;
import dev.verbena.roce.port.Ports;
import dev.verbena.roce.wire.UdpAddress;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * The port that an endpoint is bound to. Only one process can hold an address's standard UDP port.
 * In any other, an endpoint gets a port of its own and a number that names that port, so that
 * programs on this host can reach it all the same.
 */
final class PortBinding {
  /** Plus a UDP port, a number that no shared port hands out, and never the multicast one. */
  private static final int OWN_PORT = 0xff_0000 - 1;

  private final Ports ports;
  private final PortLease lease;
  private final @Nullable RdmaException standardPortTaken;
  private boolean polling;

  private PortBinding(Ports ports, PortLease lease, @Nullable RdmaException standardPortTaken) {
    this.ports = ports;
    this.lease = lease;
    this.standardPortTaken = standardPortTaken;
    UdpSocket.keepIpFields(port().socket(), port().address().isIpv6());
  }

  static PortBinding at(InetAddress address, Ports ports) {
    try {
      return new PortBinding(ports, ports.at(address), null);
    } catch (RdmaException e) {
      if (e.reason() != Reason.ADDRESS_IN_USE) {
        throw e;
      }
      return new PortBinding(ports, ports.exclusive(address), e);
    }
  }

  /** Returns the UDP port of a queue pair, at a host that is this one or another. */
  static int udpPortOf(int queuePair, boolean onThisHost, int standard) {
    int named = queuePair - OWN_PORT;
    return onThisHost && named >= Ports.FIRST_PRIVATE_PORT ? named : standard;
  }

  Port port() {
    return lease.port();
  }

  /** Starts to hand packets to the endpoint, and returns its number. */
  int admit(Endpoint endpoint) {
    return standardPortTaken == null
        ? port().add(endpoint)
        : port().add(OWN_PORT + port().address().port(), endpoint);
  }

  /** Throws unless what is sent to the standard UDP port arrives here. */
  void requireStandardPort() {
    RdmaException taken = standardPortTaken;
    if (taken != null) {
      throw new RdmaException(taken.reason(), taken.problem(), taken.remedy());
    }
  }

  /** Throws unless a host's answers will arrive here; see {@link Port#replyPort}. */
  void requireAnswersFrom(UdpAddress host) {
    if (!port().address().isLoopback() && !port().address().isSameHost(host)) {
      requireStandardPort();
    }
  }

  /** Under the endpoint's lock: says whether a thread polls the port in a loop. */
  void setPolling(boolean now) {
    if (polling != now) {
      polling = now;
      if (now) {
        lease.beginPolling();
      } else {
        lease.endPolling();
      }
    }
  }

  void release() {
    if (standardPortTaken != null) {
      ports.release(lease);
    }
  }
}
