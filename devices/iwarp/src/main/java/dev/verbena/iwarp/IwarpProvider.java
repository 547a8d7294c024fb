package dev.verbena.iwarp;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.spi.DeviceProvider;
import dev.verbena.core.spi.DeviceReport;
import dev.verbena.core.spi.Providers;
import dev.verbena.iwarp.engine.Framing;
import dev.verbena.soft.LocalAddresses;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Offers the {@code iwarp} device. */
public final class IwarpProvider implements DeviceProvider {
  private static final int RANK = 10;
  private static final String CRC = "crc";
  private static final String ZERO_COPY = "zero-copy";

  @Override
  public String name() {
    return IwarpDevice.NAME;
  }

  @Override
  public List<DeviceInfo> list() {
    String description = "iWARP over TCP, between any two hosts";
    return List.of(
        new DeviceReport(name(), description, LocalAddresses.all(), Optional.empty(), List.of()));
  }

  @Override
  public Set<String> settings() {
    return Set.of(CRC, ZERO_COPY);
  }

  @Override
  public boolean hasTls() {
    return true;
  }

  @Override
  public int rank(InetAddress address) {
    return address.isMulticastAddress() ? 0 : RANK;
  }

  @Override
  public Device open(String instance, DeviceOptions options) {
    Providers.checkNoInstance(name(), instance);
    Framing framing = isOn(options, ZERO_COPY, "on") ? Framing.DIRECT : Framing.COPYING;
    Boolean crc = options.settings().containsKey(CRC) ? isOn(options, CRC, "on") : null;
    return new IwarpDevice(crc, options.tls().orElse(null), framing, new Sockets());
  }

  private static boolean isOn(DeviceOptions options, String setting, String usual) {
    String value = options.settings().getOrDefault(setting, usual);
    if (!value.equals("on") && !value.equals("off")) {
      throw new IllegalArgumentException(
          "The iwarp device's setting '%s' is 'on' or 'off', not '%s'".formatted(setting, value));
    }
    return value.equals("on");
  }
}
