package dev.verbena.dat.provider;

import dev.verbena.core.DeviceOptions;
import dev.verbena.dat.ProviderEntry;
import java.net.InetAddress;

/** What an adapter asks of its host. */
interface Network {
  /** One of an adapter's interfaces: its name in the entry, and how to use it. */
  record Route(String name, InetAddress address, String device, DeviceOptions options) {}

  /**
   * Resolves one of the comma-separated parts of an entry's {@code ia_params}.
   *
   * @throws DatException if it is not on this host
   */
  Route resolve(ProviderEntry entry, String part);

  boolean isUp(InetAddress address);
}
