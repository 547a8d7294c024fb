package dev.verbena.cli.bench;

import dev.verbena.core.Device;

/** Either end of the send latency test. */
final class SendPingPong extends LatencyLoop {
  /** More than one, so that a used receive can be replaced after the answer has gone. */
  private static final int RECEIVES = 16;

  private long taken;
  private long replaced;

  SendPingPong(Device device, Plan plan, boolean client) {
    super(device, plan, client);
    for (int i = 0; i < RECEIVES; i++) {
      link.receive(incoming, size);
    }
  }

  @Override
  void fire() throws InterruptedException {
    post(signalDue(), false);
  }

  @Override
  void tidy() {
    if (replaced < taken) {
      link.receive(incoming, size);
      replaced++;
    }
  }

  @Override
  void awaitPeer() throws InterruptedException {
    while (link.received == taken) {
      link.spin();
    }
    taken++;
  }
}
