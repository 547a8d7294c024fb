package dev.verbena.shm;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.Failures;
import dev.verbena.linux.Errno;
import dev.verbena.linux.LocalSocket;
import dev.verbena.soft.LocalAddresses;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Maps IP addresses to the names of Unix sockets. The names belong to the network namespace, so two
 * processes meet exactly when they share a loopback interface.
 */
final class Rendezvous {
  private static final int FIRST_EPHEMERAL_PORT = 32768;
  private static final int PORTS = 65536;
  private static final int FREE_PORT_TRIES = 1000;

  private Rendezvous() {}

  /** Binds a socket, and returns the address with the port that was picked. */
  static InetSocketAddress bind(int fd, InetSocketAddress address, long prefix) {
    checkLocal(address.getAddress());
    for (int tries = address.getPort() == 0 ? FREE_PORT_TRIES : 1; tries > 0; tries--) {
      InetSocketAddress chosen = withPort(address);
      int result = LocalSocket.bind(fd, name(chosen.getAddress(), chosen.getPort(), prefix));
      if (result != -Errno.EADDRINUSE) {
        Errno.check(result, "listen at " + Failures.text(chosen));
        return chosen;
      }
    }
    throw Failures.addressInUse(address);
  }

  /** Connects a socket to the listener at an address, or else to the wildcard one on its port. */
  static void connect(int fd, InetSocketAddress address, long prefix) {
    InetAddress host = concrete(address.getAddress());
    if (!LocalAddresses.contains(host)) {
      throw new RdmaException(
          Reason.UNREACHABLE,
          Failures.text(address) + " is not on this host, and the shm device reaches no other",
          "Use the iwarp device, or a card.");
    }
    int result = LocalSocket.connect(fd, name(host, address.getPort(), prefix));
    if (result == -Errno.ECONNREFUSED) {
      result = LocalSocket.connect(fd, name(null, address.getPort(), prefix));
    }
    if (result == -Errno.ECONNREFUSED) {
      throw Failures.nobodyListens(ShmDevice.NAME, address);
    } else if (result == -Errno.EAGAIN) {
      throw Failures.refused(address);
    }
    Errno.check(result, "connect to " + Failures.text(address));
    if (!isSameUser(fd)) {
      throw new RdmaException(
          Reason.PERMISSION_DENIED,
          "The listener at %s belongs to user %d, and shm joins only processes of one user"
              .formatted(Failures.text(address), LocalSocket.peerUser(fd)),
          "Run both ends as the same user, or use the iwarp device.");
    }
  }

  static boolean isSameUser(int fd) {
    return LocalSocket.peerUser(fd) == LocalSocket.user();
  }

  /** Returns the address that a client goes by. Nothing is bound to it: it is only a label. */
  static InetSocketAddress source(ConnectionOptions options, InetSocketAddress target) {
    InetSocketAddress asked = options.localAddress().orElseGet(() -> new InetSocketAddress(0));
    checkLocal(asked.getAddress());
    InetAddress host =
        asked.getAddress().isAnyLocalAddress() ? target.getAddress() : asked.getAddress();
    return withPort(new InetSocketAddress(concrete(host), asked.getPort()));
  }

  static InetAddress concrete(InetAddress host) {
    return host.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : host;
  }

  private static void checkLocal(InetAddress host) {
    if (!host.isAnyLocalAddress() && !LocalAddresses.contains(host)) {
      throw Failures.addressUnavailable(ShmDevice.NAME, host, LocalAddresses.all());
    }
  }

  private static InetSocketAddress withPort(InetSocketAddress address) {
    return address.getPort() != 0
        ? address
        : new InetSocketAddress(
            address.getAddress(), ThreadLocalRandom.current().nextInt(FIRST_EPHEMERAL_PORT, PORTS));
  }

  static String name(@Nullable InetAddress host, int port, long prefix) {

    return "verbena/shm/"
        + Long.toHexString(prefix + port)
        + "/"
        + (host == null || host.isAnyLocalAddress()
            ? "any"
            : HexFormat.of().formatHex(host.getAddress()));
  }
}
