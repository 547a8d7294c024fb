package dev.verbena.iwarp;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.Failures;
import dev.verbena.soft.LocalAddresses;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;

/** Puts the JDK's socket errors into words. It gives no error numbers, so some go by their text. */
final class SocketFailures {
  private SocketFailures() {}

  static RdmaException ofBind(InetSocketAddress address, Exception cause) {
    InetAddress host = address.getAddress();
    if (!host.isAnyLocalAddress() && !LocalAddresses.contains(host)) {
      return Failures.addressUnavailable(IwarpDevice.NAME, host, LocalAddresses.all());
    } else if (says(cause, "in use")) {
      return Failures.addressInUse(address);
    } else if (says(cause, "denied")) {
      return new RdmaException(
          Reason.PERMISSION_DENIED,
          "This user may not bind " + Failures.text(address),
          "Use a port from 1024 up.");
    }
    return ofSystem("bind " + Failures.text(address), cause);
  }

  /** The TCP connection could not be made. */
  static RdmaException ofConnect(InetSocketAddress address, Exception cause) {
    if (cause instanceof ConnectException && !says(cause, "timed out")) {
      return Failures.nobodyListens(IwarpDevice.NAME, address);
    }
    return new RdmaException(
        cause instanceof ConnectException ? Reason.TIMED_OUT : Reason.UNREACHABLE,
        "Cannot reach " + Failures.text(address) + ": " + text(cause),
        "Check the address, the route to it, and any firewall on the way.");
  }

  /** The TCP connection was made, and no reply to the request came. */
  static RdmaException ofReply(InetSocketAddress address, IOException cause) {
    return cause instanceof ProtocolException
        ? Failures.protocolError(address, text(cause))
        : Failures.refused(address);
  }

  static RdmaException ofSystem(String action, Exception cause) {
    boolean descriptors = says(cause, "open files");
    return new RdmaException(
        descriptors ? Reason.LIMIT_EXCEEDED : Reason.SYSTEM_ERROR,
        "Cannot " + action + ": " + text(cause),
        descriptors
            ? "Raise the limit on open files (ulimit -n); each connection takes one."
            : "Check that this process may use TCP sockets.");
  }

  private static boolean says(Exception cause, String words) {
    return text(cause).contains(words);
  }

  private static String text(Exception cause) {
    return cause.getMessage() == null ? cause.getClass().getSimpleName() : cause.getMessage();
  }
}
