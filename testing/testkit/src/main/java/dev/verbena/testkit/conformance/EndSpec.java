package dev.verbena.testkit.conformance;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import java.io.Serializable;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** How to open one end, in a form that can go to another JVM. */
record EndSpec(
    String device,
    @Nullable InetAddress card,
    Map<String, String> settings,
    InetAddress address,
    Duration patience)
    implements Serializable {
  private static final Set<EndSpec> WARM = ConcurrentHashMap.newKeySet();

  static EndSpec of(String device, DeviceOptions options, InetAddress address, Duration patience) {
    return new EndSpec(
        device, options.address().orElse(null), options.settings(), address, patience);
  }

  Device open() {
    DeviceOptions options =
        card == null ? DeviceOptions.defaults() : DeviceOptions.defaults().address(card);
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      options = options.setting(setting.getKey(), setting.getValue());
    }
    return Device.open(device, options);
  }

  /** Uses the device once, since the JDK and native libraries keep what they open on first use. */
  void warmUp() throws Exception {
    if (WARM.add(this)) {
      try (End end = new End(this)) {
        end.allocate(1);
        end.connectToItself();
      }
    }
  }
}
