package dev.verbena.cli.bench;

import dev.verbena.core.Device;

/** The client of the read and atomic latency tests, where a trip is one whole operation. */
final class OneAtATime extends LatencyLoop {
  OneAtATime(Device device, Plan plan) {
    super(device, plan, true);
  }

  @Override
  void fire() throws InterruptedException {
    post(true, false);
  }

  @Override
  void tidy() {}

  @Override
  void awaitPeer() throws InterruptedException {
    link.drain();
  }
}
