package dev.verbena.cli.support;

import dev.verbena.core.DeviceInfo;
import dev.verbena.core.RdmaException;
import java.net.DatagramSocket;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads and writes {@code HOST:PORT}, with an IPv6 host in brackets. */
public final class Addresses implements ITypeConverter<InetSocketAddress> {
  public static final int MAX_PORT = 65535;

  private static final Pattern FORM = Pattern.compile("(\\[.+]|[^:]+):(\\d{1,5})");

  @Override
  public InetSocketAddress convert(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > MAX_PORT) {
      throw new TypeConversionException(
          "'" + text + "' is not HOST:PORT, such as 127.0.0.1:7471 or [::1]:7471");
    }
    return InetSocketAddress.createUnresolved(parts.group(1), Integer.parseInt(parts.group(2)));
  }

  /** Checks a port that the user gave. */
  public static int port(int port) {
    UsageException.require(port >= 0 && port <= MAX_PORT, "A port is from 0 to 65535, not " + port);
    return port;
  }

  /** Looks a host up. That can fail with correct usage, so it is not part of parsing. */
  public static InetSocketAddress resolve(String host, int port) {
    try {
      return new InetSocketAddress(InetAddress.getByName(host), port);
    } catch (UnknownHostException _) {
      throw new RdmaException(
          RdmaException.Reason.UNREACHABLE,
          "The host name '" + host + "' has no address",
          "Check its spelling, or give an IP address.");
    }
  }

  /** Returns the local address that was named, or else the one that the route to a peer has. */
  public static InetAddress localFor(InetAddress peer, @Nullable String named) {
    if (named != null) {
      InetAddress local = resolve(named, 0).getAddress();
      UsageException.require(
          !local.isMulticastAddress(), named + " is a group, not a local address");
      if (!local.isAnyLocalAddress()) {
        return local;
      }
    }
    try (DatagramSocket probe = new DatagramSocket()) {
      // Connecting a UDP socket sends nothing.
      probe.connect(new InetSocketAddress(peer, MAX_PORT));
      return probe.getLocalAddress();
    } catch (SocketException e) {
      throw new RdmaException(
          RdmaException.Reason.UNREACHABLE,
          "There is no route to " + peer.getHostAddress() + ": " + e.getMessage(),
          "Name the local address to use, or add a route with 'ip route add'.");
    }
  }

  /** Returns the form that {@link #convert} reads. */
  public static String text(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  /** Returns an address at which a device can reach itself: loopback if it has that. */
  public static InetAddress own(DeviceInfo device) {
    return device.addresses().stream()
        .min(
            Comparator.comparing((InetAddress address) -> !address.isLoopbackAddress())
                .thenComparing(InetAddress::isLinkLocalAddress)
                .thenComparing(address -> address instanceof Inet6Address))
        .orElseThrow(() -> none(device));
  }

  /** Says that a device has no address. */
  public static RdmaException none(DeviceInfo device) {
    return new RdmaException(
        RdmaException.Reason.ADDRESS_UNAVAILABLE,
        "The " + device.name() + " device has no IP address",
        "Bring its network interface up, and give it one.");
  }
}
