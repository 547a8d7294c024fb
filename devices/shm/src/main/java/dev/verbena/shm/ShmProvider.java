package dev.verbena.shm;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.DeviceProvider;
import dev.verbena.core.spi.DeviceReport;
import dev.verbena.core.spi.Providers;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.LocalSocket;
import dev.verbena.linux.Membarrier;
import dev.verbena.linux.MemoryFile;
import dev.verbena.linux.Platform;
import dev.verbena.soft.LocalAddresses;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Offers the {@code shm} device. */
public final class ShmProvider implements DeviceProvider {
  private static final int RANK = 30;

  @Override
  public String name() {
    return ShmDevice.NAME;
  }

  @Override
  public List<DeviceInfo> list() {
    Optional<RdmaException> failure = Platform.probe(name()).or(ShmProvider::tryCalls);
    List<RdmaException> warnings = new ArrayList<>();
    if (failure.isEmpty() && !Membarrier.isAvailable()) {
      warnings.add(
          new RdmaException(
              Reason.UNSUPPORTED,
              "The membarrier system call is not available, so every small message pays for fences",
              "Use Linux 4.16 or later, and allow membarrier in any seccomp profile."));
    }
    String description = "shared memory between processes of one user on this host";
    return List.of(new DeviceReport(name(), description, LocalAddresses.all(), failure, warnings));
  }

  @Override
  public int rank(InetAddress address) {
    return address.isLoopbackAddress() && Platform.probe(name()).isEmpty() ? RANK : 0;
  }

  @Override
  public int rankAmongOthers(InetAddress address) {
    boolean here = address.isAnyLocalAddress() || LocalAddresses.contains(address);
    return here ? rank(InetAddress.getLoopbackAddress()) : 0;
  }

  @Override
  public Device open(String instance, DeviceOptions options) {
    Providers.checkNoInstance(name(), instance);
    Optional<RdmaException> failure = Platform.probe(name());
    if (failure.isPresent()) {
      throw failure.get();
    }
    return new ShmDevice(Membarrier.isAvailable());
  }

  private static Optional<RdmaException> tryCalls() {
    try {
      Descriptors.close(MemoryFile.create(1));
      Descriptors.close(LocalSocket.open());
      return Optional.empty();
    } catch (RdmaException e) {
      return Optional.of(e);
    }
  }
}
