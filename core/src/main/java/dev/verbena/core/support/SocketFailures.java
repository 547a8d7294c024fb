package dev.verbena.core.support;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.Failures;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;

/**
 * Finds the cause of a failed call on a JDK socket, in any locale.
 *
 * <p>The JDK gives no error numbers. The call that failed and the exception's class tell most
 * causes apart. For the rest, the known error is provoked on loopback and the two texts compared.
 */
public final class SocketFailures {
  private static final int FIRST_UNPRIVILEGED_PORT = 1024;

  private SocketFailures() {}

  /** Returns whether this process cannot open two more file descriptors at this moment. */
  public static boolean isAtDescriptorLimit() {
    try (var _ = SocketChannel.open();
        var _ = SocketChannel.open()) {
      return false;
    } catch (IOException e) {
      return true;
    }
  }

  /**
   * Opening or accepting a socket, or opening a selector, failed. The system refuses those for want
   * of descriptors, or of memory for them.
   *
   * @param action what could not be done, to follow "Cannot"
   */
  public static RdmaException ofOpen(String action, Exception cause) {
    return new RdmaException(
        Reason.LIMIT_EXCEEDED,
        "Cannot " + action + ", for want of file descriptors (" + text(cause) + ")",
        "Raise the limit on open files (ulimit -n); each connection takes one.");
  }

  /** Returns whether one of this library's failures was for want of file descriptors. */
  public static boolean isForDescriptors(RdmaException failure) {
    return failure.reason() == Reason.LIMIT_EXCEEDED && failure.remedy().contains("(ulimit -n)");
  }

  /** The listener said that it has no descriptor for the connection. */
  public static RdmaException peerAtDescriptorLimit(InetSocketAddress peer) {
    return new RdmaException(
        Reason.LIMIT_EXCEEDED,
        "The listener at " + Failures.text(peer) + " has run out of file descriptors",
        "Raise that process's limit on open files (ulimit -n), or close some of its connections.");
  }

  /**
   * Binding a socket failed.
   *
   * @param own this host's addresses
   */
  public static RdmaException ofBind(
      String device, InetSocketAddress address, List<InetAddress> own, Exception cause) {
    InetAddress host = address.getAddress();
    // With no descriptor to spare, the host's addresses cannot have been listed.
    if (!host.isAnyLocalAddress()
        && !host.isLoopbackAddress()
        && !own.contains(host)
        && !isAtDescriptorLimit()) {
      return Failures.addressUnavailable(device, host, own);
    } else if (!(cause instanceof BindException)) {
      return new RdmaException(
          Reason.ADDRESS_UNAVAILABLE,
          "Cannot bind " + Failures.text(address) + ": " + text(cause),
          "Use the wildcard address, or another address of this host.");
    } else if (address.getPort() == 0) {
      return noFreePort(cause);
    } else if (address.getPort() < FIRST_UNPRIVILEGED_PORT && !isLikeProvoked(cause, false)) {
      return new RdmaException(
          Reason.PERMISSION_DENIED,
          "This user may not bind " + Failures.text(address),
          "Use a port from 1024 up.");
    }
    return Failures.addressInUse(address);
  }

  /** A TCP connection could not be made. */
  public static RdmaException ofConnect(String device, InetSocketAddress address, Exception cause) {
    if (cause instanceof ConnectException && isLikeProvoked(cause, true)) {
      return Failures.nobodyListens(device, address);
    }
    return new RdmaException(
        cause instanceof ConnectException ? Reason.TIMED_OUT : Reason.UNREACHABLE,
        "Cannot reach " + Failures.text(address) + ": " + text(cause),
        cause instanceof BindException
            ? "Check that this host has an address of that family, and a local port to spare."
            : "Check the address, the route to it, and any firewall on the way.");
  }

  /** Returns the system's words for a failure, to show and not to match. */
  public static String text(Throwable cause) {
    return cause.getMessage() == null ? cause.getClass().getSimpleName() : cause.getMessage();
  }

  private static RdmaException noFreePort(Exception cause) {
    return new RdmaException(
        Reason.LIMIT_EXCEEDED,
        "This host has no free port (" + text(cause) + ")",
        "Close some connections, or widen net.ipv4.ip_local_port_range.");
  }

  /**
   * Compares a failure with "connection refused" or "address in use". Those are the usual causes,
   * so the answer is yes where they cannot be provoked.
   */
  private static boolean isLikeProvoked(Exception cause, boolean refused) {
    try (SocketChannel holder = SocketChannel.open();
        SocketChannel other = SocketChannel.open()) {
      holder.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      if (refused) {
        other.configureBlocking(false);
        var _ = other.connect(holder.getLocalAddress()) || other.finishConnect();
      } else {
        other.bind(holder.getLocalAddress());
      }
      return true;
    } catch (IOException provoked) {
      return provoked.getClass() != cause.getClass() || words(provoked).equals(words(cause));
    }
  }

  /** The JDK may add the address or the system call after a colon. */
  private static String words(Exception failure) {
    String text = text(failure);
    int colon = text.indexOf(':');
    return colon < 0 ? text : text.substring(0, colon);
  }
}
