package dev.verbena.roce;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.DeviceProvider;
import dev.verbena.core.spi.DeviceReport;
import dev.verbena.core.spi.Providers;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Platform;
import dev.verbena.linux.UdpSocket;
import dev.verbena.linux.Watchlist;
import dev.verbena.roce.port.Port;
import dev.verbena.roce.port.Settings;
import dev.verbena.soft.LocalAddresses;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Offers the {@code roce} device. */
public final class RoceProvider implements DeviceProvider {
  private static final int RANK = 10;

  /** With less, the send window cannot cover a round trip on a fast link. */
  private static final int AMPLE_BUFFER_BYTES = 2 << 20;

  @Override
  public String name() {
    return RoceDevice.NAME;
  }

  @Override
  public List<DeviceInfo> list() {
    Optional<RdmaException> failure = Platform.probe(name());
    List<RdmaException> warnings = List.of();
    try {
      warnings = failure.isEmpty() ? trySocket() : warnings;
    } catch (RdmaException e) {
      failure = Optional.of(e);
    }
    String description = "RoCEv2 over UDP sockets, with no card and no root";
    return List.of(new DeviceReport(name(), description, LocalAddresses.all(), failure, warnings));
  }

  @Override
  public Set<String> settings() {
    return Settings.NAMES;
  }

  @Override
  public int rank(InetAddress address) {
    return address.isMulticastAddress() && Platform.probe(name()).isEmpty() ? RANK : 0;
  }

  @Override
  public Device open(String instance, DeviceOptions options) {
    Providers.checkNoInstance(name(), instance);
    Settings settings = Settings.from(options.settings());
    Optional<RdmaException> failure = Platform.probe(name());
    if (failure.isPresent()) {
      throw failure.get();
    }
    return new RoceDevice(new Watchlist(), settings);
  }

  private static List<RdmaException> trySocket() {
    int socket = UdpSocket.open(false, Port.SOCKET_BUFFER_BYTES);
    try {
      List<RdmaException> warnings = new ArrayList<>();
      int buffer = UdpSocket.receiveBufferBytes(socket);
      if (buffer < AMPLE_BUFFER_BYTES) {
        warnings.add(
            new RdmaException(
                Reason.LIMIT_EXCEEDED,
                "A UDP socket can buffer only " + buffer + " bytes, which slows bulk transfers",
                "Run 'sysctl -w net.core.rmem_max=4194304 net.core.wmem_max=4194304' at both ends."));
      }
      if (!UdpSocket.canSegment(socket)) {
        warnings.add(
            new RdmaException(
                Reason.UNSUPPORTED,
                "The kernel has no UDP segmentation offload, which slows bulk transfers",
                "Use Linux 5.0 or later."));
      }
      return warnings;
    } finally {
      Descriptors.close(socket);
    }
  }
}
