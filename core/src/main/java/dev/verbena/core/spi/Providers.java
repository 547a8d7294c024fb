package dev.verbena.core.spi;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds the installed kinds of device. */
public final class Providers {
  private static volatile @Nullable List<DeviceProvider> installed;

  private Providers() {}

  /** Implements {@link Device#open}. */
  public static Device open(String name, DeviceOptions options) {
    int colon = name.indexOf(':');
    DeviceProvider provider = find(colon < 0 ? name : name.substring(0, colon));
    for (String setting : options.settings().keySet()) {
      if (!provider.settings().contains(setting)) {
        throw new IllegalArgumentException(
            "The %s device has no setting '%s'; its settings are %s"
                .formatted(provider.name(), setting, new TreeSet<>(provider.settings())));
      }
    }
    if (options.tls().isPresent() && !provider.hasTls()) {
      throw new RdmaException(
          Reason.UNSUPPORTED,
          "The " + provider.name() + " device has no TLS",
          "Use the iwarp device, or ask for no TLS.");
    }
    Device device = provider.open(colon < 0 ? "" : name.substring(colon + 1), options);
    if (device instanceof AbstractDevice own) {
      own.show();
    }
    return device;
  }

  /** Implements {@link Device#nameFor}. */
  public static String nameFor(InetAddress address) {
    DeviceProvider best = null;
    int bestRank = 0;
    for (DeviceProvider provider : installed()) {
      int rank = provider.rank(address);
      if (rank > bestRank) {
        best = provider;
        bestRank = rank;
      }
    }
    if (best == null) {
      throw noneServes(address);
    }
    return best.name();
  }

  /** Names the devices to try for an address, best first. The wildcard gets every card. */
  public static List<String> namesFor(InetAddress address) {
    record Ranked(DeviceProvider provider, int rank) {}
    return installed().stream()
        .map(provider -> new Ranked(provider, provider.rankAmongOthers(address)))
        .filter(ranked -> ranked.rank > 0)
        .sorted(Comparator.comparingInt(Ranked::rank).reversed())
        .map(Ranked::provider)
        .flatMap(provider -> provider.namesFor(address).stream())
        .toList();
  }

  /** Names the devices that a name stands for at an address: a kind's name may be many cards'. */
  public static List<String> namesFor(String name, InetAddress address) {
    List<String> names = name.contains(":") ? List.of() : find(name).namesFor(address);
    // With none, opening the name says why.
    return names.isEmpty() ? List.of(name) : names;
  }

  /** Names the devices that can use TLS with an address. There is at least one. */
  public static List<String> namesWithTls(InetAddress address) {
    for (DeviceProvider provider : installed()) {
      if (provider.hasTls() && provider.rank(address) > 0) {
        return List.of(provider.name());
      }
    }
    throw new RdmaException(
        Reason.UNSUPPORTED,
        "None of the installed devices " + names() + " has TLS for " + address.getHostAddress(),
        "TLS needs dev.verbena:verbena-iwarp, and does not cover datagrams or multicast.");
  }

  /** Says that no installed device serves an address. */
  public static RdmaException noneServes(InetAddress address) {
    return new RdmaException(
        Reason.UNREACHABLE,
        "None of the installed devices " + names() + " serves " + address.getHostAddress(),
        "Add dev.verbena:verbena-iwarp, which works wherever TCP does.");
  }

  /** Implements {@link Device#list}. */
  public static List<DeviceInfo> list() {
    return installed().stream().flatMap(provider -> provider.list().stream()).toList();
  }

  /** Refuses {@code kind:instance} for a kind that has only one device. */
  public static void checkNoInstance(String kind, String instance) {
    if (!instance.isEmpty()) {
      throw new RdmaException(
          Reason.DEVICE_UNAVAILABLE,
          "There is no device named '" + kind + ":" + instance + "'",
          "There is only one " + kind + " device: name it '" + kind + "'.");
    }
  }

  private static DeviceProvider find(String kind) {
    for (DeviceProvider provider : installed()) {
      if (provider.name().equals(kind)) {
        return provider;
      }
    }
    throw new RdmaException(
        Reason.DEVICE_UNAVAILABLE,
        "There is no device named '" + kind + "'; those installed are " + names(),
        "Name one of those, or add the device's jar, such as dev.verbena:verbena-shm.");
  }

  private static List<String> names() {
    return installed().stream().map(DeviceProvider::name).toList();
  }

  private static List<DeviceProvider> installed() {
    List<DeviceProvider> found = installed;
    if (found == null) {
      found = load();
      installed = found;
    }
    return found;
  }

  private static List<DeviceProvider> load() {
    return ServiceLoader.load(DeviceProvider.class, Providers.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .sorted(Comparator.comparing(DeviceProvider::name))
        .toList();
  }
}
