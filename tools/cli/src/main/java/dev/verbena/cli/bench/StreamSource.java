package dev.verbena.cli.bench;

import dev.verbena.core.Device;

/** The client of a bandwidth or rate test: it keeps the send queue full. */
final class StreamSource extends TimedLoop {
  private static final int MOST_UNSIGNALLED = 64;

  private final boolean batched;
  private final int group;
  private final int depth;
  private long credits;

  /** How many messages the peer has posted receives for. */
  private long allowed = Long.MAX_VALUE;

  private long issued;

  StreamSource(Device device, Plan plan) {
    super(device, plan, true);
    depth = plan.depth();
    batched = plan.batch() > 1;
    group = batched ? plan.batch() : Math.clamp(depth / 4, 1, MOST_UNSIGNALLED);
    if (plan.verb() == Verb.SEND) {
      allowed = (long) Plan.CREDITS * plan.receivesPerCredit();
      for (int i = 0; i < Plan.CREDITS; i++) {
        link.receive(incoming, Long.BYTES);
      }
    }
  }

  @Override
  long run(long count) throws InterruptedException {
    long start = System.nanoTime();
    for (long left = count; left > 0; left -= group) {
      postGroup((int) Math.min(left, group));
    }
    link.drain();
    if (plan.verb().pushes()) {
      awaitArrival();
    }
    return System.nanoTime() - start;
  }

  /** Posts some operations, of which only the last asks for a completion. */
  private void postGroup(int count) throws InterruptedException {
    Link.checkInterrupt();
    while (link.posted - link.finished + count > depth || issued + count > allowed) {
      link.spin();
      takeCredits();
    }
    if (plan.bursts()) {
      postBurst(count);
    } else {
      for (int left = count; left > 0; left--) {
        post(left == 1, batched && left > 1);
      }
    }
    issued += count;
  }

  private void takeCredits() {
    for (; credits < link.received; credits++) {
      link.receive(incoming, Long.BYTES);
      allowed += plan.receivesPerCredit();
    }
  }

  /** Over TCP a completion means only that the data has left. A read cannot overtake it. */
  private void awaitArrival() throws InterruptedException {
    while (!link.next().data(incoming, 0, Long.BYTES).read(remoteAddress, remoteKey)) {
      link.spin();
    }
    link.posted++;
    link.drain();
  }
}
