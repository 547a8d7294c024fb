package dev.verbena.iwarp;

import dev.verbena.core.DeviceOptions;
import dev.verbena.testkit.conformance.DeviceConformance;
import java.net.InetAddress;

/** The suite again, over IPv6 and with a CRC that only the near end asks for. */
final class CrcConformanceTest extends DeviceConformance {
  @Override
  protected String device() {
    return "iwarp";
  }

  @Override
  protected InetAddress address() {
    return InetAddress.ofLiteral("::1");
  }

  @Override
  protected DeviceOptions options() {
    return DeviceOptions.defaults().setting("crc", "on");
  }

  @Override
  protected DeviceOptions farOptions() {
    return DeviceOptions.defaults();
  }

  @Override
  protected double workScale() {
    return 0.1;
  }
}
