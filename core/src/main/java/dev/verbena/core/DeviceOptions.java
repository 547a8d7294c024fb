package dev.verbena.core;

import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** How to open a device. Immutable: each setter returns a changed copy. */
public final class DeviceOptions {
  private static final DeviceOptions DEFAULTS = new DeviceOptions(null, Map.of(), null);

  private final @Nullable InetAddress address;
  private final Map<String, String> settings;
  private final @Nullable Tls tls;

  private DeviceOptions(
      @Nullable InetAddress address, Map<String, String> settings, @Nullable Tls tls) {
    this.tls = tls;
    this.address = address;
    this.settings = settings;
  }

  /** Returns the options with nothing set. */
  public static DeviceOptions defaults() {
    return DEFAULTS;
  }

  /** Among several cards, picks the one that has this local address or reaches this remote one. */
  public DeviceOptions address(InetAddress address) {
    return new DeviceOptions(Objects.requireNonNull(address), settings, tls);
  }

  /** Returns the address that picks the card. */
  public Optional<InetAddress> address() {
    return Optional.ofNullable(address);
  }

  /** Sets something that one kind of device has. Opening fails on a name that it does not know. */
  public DeviceOptions setting(String name, String value) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.put(name, value);
    return new DeviceOptions(address, Map.copyOf(changed), tls);
  }

  /** Returns the device's own settings. */
  public Map<String, String> settings() {
    return settings;
  }

  /** Runs every connection over TLS, asking no certificate of clients; see {@link #tls(Tls)}. */
  public DeviceOptions tls(SSLContext context) {
    return tls(Tls.of(context));
  }

  /**
   * Runs every connection over TLS 1.3. Only {@code iwarp} can: any other device refuses to open,
   * and {@link Devices#automatic(DeviceOptions)} leaves the others out.
   */
  public DeviceOptions tls(Tls tls) {
    return new DeviceOptions(address, settings, Objects.requireNonNull(tls));
  }

  /** Returns how connections use TLS, if they do. */
  public Optional<Tls> tls() {
    return Optional.ofNullable(tls);
  }
}
