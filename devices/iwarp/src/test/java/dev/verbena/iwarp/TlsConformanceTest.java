package dev.verbena.iwarp;

import dev.verbena.core.DeviceOptions;
import dev.verbena.testkit.conformance.DeviceConformance;

/** The suite again, over TLS with a certificate at each end. */
final class TlsConformanceTest extends DeviceConformance {
  private static final Identity BOTH = Identity.named("both");
  private static final DeviceOptions OPTIONS = DeviceOptions.defaults().tls(BOTH.trusting(BOTH));

  @Override
  protected String device() {
    return "iwarp";
  }

  @Override
  protected DeviceOptions options() {
    return OPTIONS;
  }

  @Override
  protected double workScale() {
    return 0.02;
  }
}
