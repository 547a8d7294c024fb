package dev.verbena.shm;

import dev.verbena.testkit.conformance.DeviceConformance;

/** One end has membarrier and the other has not, so both must fall back to fences. */
final class FencedConformanceTest extends DeviceConformance {
  @Override
  protected String device() {
    return "shm";
  }

  @Override
  protected String farDevice() {
    return "shm-fenced";
  }

  @Override
  protected double workScale() {
    return 0.1;
  }
}
