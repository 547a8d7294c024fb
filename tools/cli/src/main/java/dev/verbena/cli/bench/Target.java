package dev.verbena.cli.bench;

import dev.verbena.core.Device;

/** The server of a one-sided test. It lends its memory and sleeps; the device does the rest. */
final class Target extends TimedLoop {
  Target(Device device, Plan plan) {
    super(device, plan, false);
  }

  @Override
  long run(long count) {
    return 0;
  }
}
