package dev.verbena.iwarp;

import dev.verbena.testkit.conformance.DeviceConformance;

final class IwarpConformanceTest extends DeviceConformance {
  @Override
  protected String device() {
    return "iwarp";
  }
}
