package dev.verbena.shm;

import dev.verbena.testkit.conformance.DeviceConformance;

final class ShmConformanceTest extends DeviceConformance {
  @Override
  protected String device() {
    return "shm";
  }
}
