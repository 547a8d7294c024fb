package dev.verbena.iwarp;

import dev.verbena.core.DeviceOptions;
import dev.verbena.testkit.conformance.DeviceConformance;
import java.util.Map;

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
  protected Map<String, String> cannotPass() {
    return Map.of(
        "theWarmedUpDataPathAllocatesNothing",
        "the JDK's SSLEngine allocates for each record",
        "warmedUpBurstsAllocateNothing",
        "the JDK's SSLEngine allocates for each record");
  }

  @Override
  protected double workScale() {
    return 0.02;
  }
}
