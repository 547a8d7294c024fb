package dev.verbena.roce.port;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.Failures;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Errno;
import dev.verbena.linux.UdpSocket;
import dev.verbena.soft.LocalAddresses;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;

/** The ports of this process. Devices with equal settings share one, until the last has closed. */
final class OpenPorts {
  private static final int PRIVATE_PORT_TRIES = 1000;

  private record Name(InetAddress host, Settings settings) {}

  private static final Map<Name, Port> SHARED = new HashMap<>();
  private static final Map<Port, Integer> USERS = new HashMap<>();

  private OpenPorts() {}

  /** Returns the port that peers anywhere can reach. */
  static synchronized Port standard(InetAddress host, Settings settings) {
    Port port = SHARED.computeIfAbsent(new Name(host, settings), _ -> bind(host, settings, true));
    USERS.merge(port, 1, Integer::sum);
    return port;
  }

  /** Returns a new port with a UDP port of its own. */
  static synchronized Port spare(InetAddress host, Settings settings) {
    Port port = bind(host, settings, false);
    USERS.put(port, 1);
    return port;
  }

  static synchronized void release(Port port) {
    if (USERS.merge(port, -1, Integer::sum) == 0) {
      USERS.remove(port);
      SHARED.values().remove(port);
      port.close();
    }
  }

  private static Port bind(InetAddress host, Settings settings, boolean standard) {
    int socket = UdpSocket.open(host instanceof Inet6Address, Port.SOCKET_BUFFER_BYTES);
    try {
      for (int tries = standard ? 1 : PRIVATE_PORT_TRIES; ; tries--) {
        InetSocketAddress address =
            Ports.withPort(new InetSocketAddress(host, standard ? settings.udpPort() : 0));
        int result = UdpSocket.bind(socket, address);
        if (result == 0) {
          return new Port(socket, address, settings);
        } else if (result != -Errno.EADDRINUSE || tries == 1) {
          throw failure(address, -result);
        }
      }
    } catch (RuntimeException | Error e) {
      Descriptors.close(socket);
      throw e;
    }
  }

  private static RdmaException failure(InetSocketAddress address, int errno) {
    return switch (errno) {
      case Errno.EADDRINUSE ->
          new RdmaException(
              Reason.ADDRESS_IN_USE,
              "The roce device needs the UDP address "
                  + Failures.text(address)
                  + ", which is held by another process, by Soft-RoCE or by a device with other settings",
              "Use another local address, or give both ends the same other 'port' setting.");
      case Errno.EADDRNOTAVAIL ->
          Failures.addressUnavailable("roce", address.getAddress(), LocalAddresses.all());
      default -> Errno.failure("bind the UDP address " + Failures.text(address), errno);
    };
  }
}
