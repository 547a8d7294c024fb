package dev.verbena.cli.support;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.core.RdmaException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that pick and set up a device, which every command has. */
public final class DeviceChoice {
  @Option(
      names = "--device",
      paramLabel = "DEVICE",
      description =
          "shm, iwarp, roce or ibverbs[:NAME]. The default is shm for a loopback address, roce for"
              + " multicast, else a card that reaches the peer, else iwarp.")
  @Nullable String name;

  @Option(
      names = "--set",
      paramLabel = "NAME=VALUE",
      description = "A setting of the device's own, such as iwarp's crc=off.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Mixin TlsChoice tls = new TlsChoice();

  /** Opens the device that was named, or else the one that suits the address. */
  public Device open(InetAddress address) {
    return open(address, () -> Device.nameFor(address));
  }

  /** Opens the device that was named, or else the one that a command usually takes. */
  public Device open(InetAddress address, Supplier<String> usual) {
    String chosen = name != null ? name : usesTls() ? nameFor(address) : usual.get();
    try {
      return open(chosen, address, options());
    } catch (RdmaException unavailable) {
      // A misspelt name is wrong usage; a device that cannot run here is a failure.
      checkKind(chosen, Device.list());
      throw unavailable;
    }
  }

  /** Returns the device that was named, or else all that suit each address. */
  public Devices choices() {
    String wanted = name;
    if (wanted == null) {
      UsageException.require(settings.isEmpty(), "--set needs --device here");
      return Devices.automatic(options());
    }
    checkKind(wanted, Device.list());
    if (!settings.isEmpty() || usesTls()) {
      // A wrong setting is wrong usage, which a device that opens later could not say.
      open(wanted, new InetSocketAddress(0).getAddress(), options()).close();
    }
    return Devices.named(wanted, options());
  }

  /** Opens one of the devices that {@link #list} gave. */
  public Device open(DeviceInfo device) {
    UsageException.require(name != null || settings.isEmpty(), "--set needs --device here");
    return open(device.name(), new InetSocketAddress(0).getAddress(), options());
  }

  /** Opens a device by name. The wildcard address leaves the choice among cards to it. */
  public static Device open(String name, InetAddress address, Map<String, String> settings) {
    return open(name, address, options(settings));
  }

  private static Device open(String name, InetAddress address, DeviceOptions options) {
    try {
      return Device.open(name, address.isAnyLocalAddress() ? options : options.address(address));
    } catch (IllegalArgumentException wrongSetting) {
      throw new UsageException(String.valueOf(wrongSetting.getMessage()));
    }
  }

  /** Returns an address at which two processes of this host can meet on the device. */
  public InetAddress ownAddress() {
    if (name == null) {
      return InetAddress.getLoopbackAddress();
    }
    List<DeviceInfo> devices = list();
    DeviceInfo best =
        devices.stream()
            .filter(device -> device.failure().isEmpty() && !device.addresses().isEmpty())
            .findFirst()
            .orElse(devices.getFirst());
    if (best.failure().isPresent()) {
      throw best.failure().get();
    }
    return Addresses.own(best);
  }

  /** Lists the devices that the name covers, or all if none was given. Never empty for a name. */
  public List<DeviceInfo> list() {
    List<DeviceInfo> all = Device.list();
    String wanted = name;
    if (wanted == null) {
      return all;
    }
    checkKind(wanted, all);
    List<DeviceInfo> covered =
        all.stream()
            .filter(
                device ->
                    covers(wanted, device.name())
                        || (device.failure().isPresent() && covers(device.name(), wanted)))
            .toList();
    if (covered.isEmpty()) {
      throw new RdmaException(
          RdmaException.Reason.DEVICE_UNAVAILABLE,
          "There is no device named '" + wanted + "'",
          "Name one of " + names(all) + ".");
    }
    return covered;
  }

  /** Returns the device that was named, if one was. */
  public Optional<String> name() {
    Optional.ofNullable(name).ifPresent(wanted -> checkKind(wanted, Device.list()));
    return Optional.ofNullable(name);
  }

  /** Returns the device's own settings. */
  public Map<String, String> settings() {
    return settings;
  }

  /** Returns the settings and the TLS that the flags ask for. */
  public DeviceOptions options() {
    return tls.applyTo(options(settings));
  }

  /** Returns the device that was named, or else the one that suits the address and the options. */
  public String nameFor(InetAddress address) {
    return name().orElseGet(() -> Device.nameFor(address, options()));
  }

  /** Returns whether any of the TLS flags was given. */
  public boolean usesTls() {
    return tls.isGiven();
  }

  /** Refuses the TLS flags where they cannot be honoured. The reason follows "because". */
  public void refuseTls(String reason) {
    UsageException.require(!usesTls(), "The --tls options cannot be used here, because " + reason);
  }

  /** Returns the options that hold these settings. */
  public static DeviceOptions options(Map<String, String> settings) {
    DeviceOptions options = DeviceOptions.defaults();
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      options = options.setting(setting.getKey(), setting.getValue());
    }
    return options;
  }

  private static boolean covers(String general, String particular) {
    return particular.equals(general) || kind(particular).equals(general);
  }

  private static void checkKind(String name, List<DeviceInfo> all) {
    UsageException.require(
        all.stream().anyMatch(device -> kind(device.name()).equals(kind(name))),
        "There is no device named '" + name + "'; name one of " + names(all));
  }

  private static String names(List<DeviceInfo> devices) {
    return devices.stream().map(DeviceInfo::name).collect(Collectors.joining(", "));
  }

  private static String kind(String name) {
    return name.replaceFirst(":.*", "");
  }
}
