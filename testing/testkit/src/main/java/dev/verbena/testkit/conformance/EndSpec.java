package dev.verbena.testkit.conformance;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Tls;
import java.io.Serializable;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.junit.platform.commons.support.ReflectionSupport;

/** How to open one end, in a form that can go to another JVM. */
record EndSpec(
    String device,
    @Nullable InetAddress card,
    Map<String, String> settings,
    InetAddress address,
    Duration patience,
    @Nullable TlsSource tls)
    implements Serializable {
  private static final Set<EndSpec> WARM = ConcurrentHashMap.newKeySet();

  /** Keys cannot be serialised, so each JVM asks an instance of the test class for them. */
  record TlsSource(Class<? extends DeviceConformance> subject, boolean far)
      implements Serializable {
    Tls get() {
      DeviceConformance instance = ReflectionSupport.newInstance(subject);
      return (far ? instance.farOptions() : instance.options()).tls().orElseThrow();
    }
  }

  static EndSpec of(DeviceConformance subject, boolean far, Duration patience) {
    DeviceOptions options = far ? subject.farOptions() : subject.options();
    return new EndSpec(
        far ? subject.farDevice() : subject.device(),
        options.address().orElse(null),
        options.settings(),
        far ? subject.farAddress() : subject.address(),
        patience,
        options.tls().isPresent() ? new TlsSource(subject.getClass(), far) : null);
  }

  Device open() {
    DeviceOptions options =
        card == null ? DeviceOptions.defaults() : DeviceOptions.defaults().address(card);
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      options = options.setting(setting.getKey(), setting.getValue());
    }
    return Device.open(device, tls == null ? options : options.tls(tls.get()));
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
