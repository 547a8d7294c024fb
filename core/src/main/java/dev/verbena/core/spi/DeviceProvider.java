package dev.verbena.core.spi;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.DeviceOptions;
import java.net.InetAddress;
import java.util.List;
import java.util.Set;

/**
 * One kind of device, found by {@link java.util.ServiceLoader}. Making one must load no native
 * library.
 */
public interface DeviceProvider {
  /** Returns the part of the name before any colon. */
  String name();

  /** Lists the devices of this kind, or one entry with the failure if there are none. */
  List<DeviceInfo> list();

  /** Returns the names of the {@linkplain DeviceOptions#setting settings} that it knows. */
  default Set<String> settings() {
    return Set.of();
  }

  /** Returns whether it honours {@link DeviceOptions#tls()}. If not, it is never given any. */
  default boolean hasTls() {
    return false;
  }

  /**
   * Returns 0 if no device of this kind can serve the address here, else more for a faster kind.
   */
  int rank(InetAddress address);

  /** As {@link #rank}, where other devices are used too, so that serving some peers is enough. */
  default int rankAmongOthers(InetAddress address) {
    return rank(address);
  }

  /**
   * Names the devices of this kind to try for an address that it has a rank for, without opening
   * them. The wildcard gets every one.
   */
  default List<String> namesFor(InetAddress address) {
    return List.of(name());
  }

  /**
   * Opens a device.
   *
   * @param instance the part of the name after the colon; empty if there was none
   */
  Device open(String instance, DeviceOptions options);
}
