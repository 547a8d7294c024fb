package dev.verbena.core;

import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How to open a device. Immutable: each setter returns a changed copy. */
public final class DeviceOptions {
  private static final DeviceOptions DEFAULTS = new DeviceOptions(null, Map.of());

  private final @Nullable InetAddress address;
  private final Map<String, String> settings;

  private DeviceOptions(@Nullable InetAddress address, Map<String, String> settings) {
    this.address = address;
    this.settings = settings;
  }

  /** Returns the options with nothing set. */
  public static DeviceOptions defaults() {
    return DEFAULTS;
  }

  /** Among several cards, picks the one that has this local address or reaches this remote one. */
  public DeviceOptions address(InetAddress address) {
    return new DeviceOptions(Objects.requireNonNull(address), settings);
  }

  /** Returns the address that picks the card. */
  public Optional<InetAddress> address() {
    return Optional.ofNullable(address);
  }

  /** Sets something that one kind of device has. Opening fails on a name that it does not know. */
  public DeviceOptions setting(String name, String value) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.put(name, value);
    return new DeviceOptions(address, Map.copyOf(changed));
  }

  /** Returns the device's own settings. */
  public Map<String, String> settings() {
    return settings;
  }
}
