package dev.verbena.dat.provider;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Tls;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.ProviderEntry;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Maps an entry's library and parameters to a device and an address of this host. */
public final class SystemNetwork implements Network {
  private static final Pattern OURS = Pattern.compile("verbena(?::(.+))?");
  private static final Pattern DAPL = Pattern.compile("(?i)(.*[/\\\\])?(lib)?dapl[^/\\\\]*");
  // These providers name a card and its port, where cma names a network interface.
  private static final Pattern NAMES_CARD = Pattern.compile("(?i).*[sum]cm(?!a)[^/\\\\]*");
  // A stock file names many interfaces that a host lacks. They are not worth asking DNS about.
  private static final Pattern NO_HOST_NAME =
      Pattern.compile("(eth|ib|bond|team|br|mic|en[ops]|ib[ops])\\d\\w*([.:]\\w+)?|.*_.*");

  private final @Nullable String device;
  private final Map<String, String> settings;
  private final DeviceOptions options;

  private SystemNetwork(
      @Nullable String device, Map<String, String> settings, DeviceOptions options) {
    this.device = device;
    this.settings = settings;
    this.options = options;
  }

  public static SystemNetwork usual() {
    return new SystemNetwork(
        System.getProperty("verbena.dat.device"), Map.of(), DeviceOptions.defaults());
  }

  /** Returns a copy with which every entry opens on one device. */
  public SystemNetwork onDevice(String name, Map<String, String> own) {
    return new SystemNetwork(name, Map.copyOf(own), options);
  }

  public SystemNetwork withTls(Tls tls) {
    return new SystemNetwork(device, settings, options.tls(tls));
  }

  @Override
  public Route resolve(ProviderEntry entry, String part) {
    Matcher ours = OURS.matcher(entry.library());
    boolean own = ours.matches();
    if (!own && !DAPL.matcher(entry.library()).matches()) {
      throw new DatException(
          DatException.Type.PROVIDER_NOT_FOUND,
          Subtype.NO_SUBTYPE,
          "No device stands in for the library " + entry.library(),
          "Name one of uDAPL's, such as libdaplofa.so.2, or verbena:DEVICE.");
    }
    List<String> words = List.of(part.strip().split("\\s+", -1));
    String name = words.getFirst();
    String chosen = device != null ? device : own ? ours.group(1) : null;
    InetAddress address =
        name.isEmpty() && own ? new InetSocketAddress(0).getAddress() : ofInterface(name);
    if (address == null && Cards.exists(name)) {
      address = Cards.address(name, words.size() > 1 ? words.get(1) : "");
      chosen = Objects.requireNonNullElse(chosen, "ibverbs:" + name);
    } else if (address == null) {
      address = ofHost(name, !own && NAMES_CARD.matcher(entry.library()).matches());
    }
    Map<String, String> all = own ? settings(entry.platformParams()) : new HashMap<>();
    all.putAll(settings);
    DeviceOptions opening = options;
    for (Map.Entry<String, String> setting : all.entrySet()) {
      opening = opening.setting(setting.getKey(), setting.getValue());
    }
    return new Route(name, address, chosen != null ? chosen : deviceFor(address), opening);
  }

  @Override
  public boolean isUp(InetAddress address) {
    try {
      // The JDK's "up" needs a carrier too.
      NetworkInterface holder = NetworkInterface.getByInetAddress(address);
      return holder != null
          ? holder.isUp()
          : address.isLoopbackAddress() || address.isAnyLocalAddress();
    } catch (SocketException _) {
      return false;
    }
  }

  /** Returns an interface's IPv4 address if it has one, or null if there is no such interface. */
  static @Nullable InetAddress ofInterface(String name) {
    try {
      NetworkInterface found = NetworkInterface.getByName(name);
      return found == null
          ? null
          : found
              .inetAddresses()
              .min(
                  Comparator.comparing(InetAddress::isLinkLocalAddress)
                      .thenComparing(address -> address instanceof Inet6Address))
              .orElse(null);
    } catch (SocketException _) {
      return null;
    }
  }

  private static InetAddress ofHost(String name, boolean cardExpected) {
    try {
      if (name.isEmpty() || NO_HOST_NAME.matcher(name).matches()) {
        throw missing(name, cardExpected);
      }
      InetAddress[] addresses =
          cardExpected
              ? new InetAddress[] {InetAddress.ofLiteral(name)}
              : InetAddress.getAllByName(name);
      for (InetAddress address : addresses) {
        if (address.isLoopbackAddress()
            || address.isAnyLocalAddress()
            || NetworkInterface.getByInetAddress(address) != null) {
          return address;
        }
      }
      throw missing(name, false);
    } catch (IOException | IllegalArgumentException _) {
      throw missing(name, cardExpected);
    }
  }

  private String deviceFor(InetAddress address) {
    try {
      return Device.nameFor(address, options);
    } catch (RdmaException e) {
      throw Errors.translate(e);
    }
  }

  private static Map<String, String> settings(String platformParams) {
    Map<String, String> settings = new HashMap<>();
    for (String word : platformParams.split("[\\s,]+", -1)) {
      int equals = word.indexOf('=');
      if (equals > 0) {
        settings.put(word.substring(0, equals), word.substring(equals + 1));
      } else if (!word.isEmpty()) {
        throw Errors.invalidParameter(
            Subtype.NO_SUBTYPE,
            "'" + word + "' in platform_params is not a setting",
            "Write NAME=VALUE.");
      }
    }
    return settings;
  }

  private static DatException missing(String name, boolean card) {
    String remedy;
    try {
      remedy =
          NetworkInterface.networkInterfaces()
              .map(NetworkInterface::getName)
              .sorted()
              .collect(Collectors.joining(", ", "The interfaces with an address are ", "."));
    } catch (SocketException _) {
      remedy = "Give a network interface an address.";
    }
    String what = card ? "RDMA card" : "network interface, name or address";
    return new DatException(
        DatException.Type.INVALID_ADDRESS,
        name.isEmpty() ? Subtype.INVALID_ADDRESS_MALFORMED : Subtype.INVALID_ADDRESS_UNSUPPORTED,
        name.isEmpty()
            ? "ia_params names no interface"
            : "This host has no %s '%s'".formatted(what, name),
        remedy);
  }
}
