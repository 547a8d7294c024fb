package dev.verbena.soft;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.List;

/** The IP addresses of this host. */
public final class LocalAddresses {
  private LocalAddresses() {}

  /** Lists the addresses of all interfaces, loopback first. */
  public static List<InetAddress> all() {
    try {
      return NetworkInterface.networkInterfaces()
          .flatMap(NetworkInterface::inetAddresses)
          .sorted(
              Comparator.comparing((InetAddress address) -> !address.isLoopbackAddress())
                  .thenComparing(Inet6Address.class::isInstance))
          .toList();
    } catch (SocketException noInterfaces) {
      return List.of(InetAddress.getLoopbackAddress());
    }
  }

  public static boolean contains(InetAddress address) {
    return address.isLoopbackAddress() || all().contains(address);
  }
}
