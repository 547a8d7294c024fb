package dev.verbena.roce;

import dev.verbena.testkit.conformance.DeviceConformance;

final class RoceConformanceTest extends DeviceConformance {
  @Override
  protected String device() {
    return "roce";
  }
}
