package dev.verbena.shm;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.spi.DeviceProvider;
import java.net.InetAddress;
import java.util.List;

/** The shm device as it runs where the membarrier system call is filtered out. */
public final class FencedProvider implements DeviceProvider {
  @Override
  public String name() {
    return "shm-fenced";
  }

  @Override
  public List<DeviceInfo> list() {
    return List.of();
  }

  @Override
  public int rank(InetAddress address) {
    return 0;
  }

  @Override
  public Device open(String instance, DeviceOptions options) {
    return new ShmDevice(false);
  }
}
