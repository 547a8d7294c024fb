package dev.verbena.cli.bench;

import dev.verbena.core.Device;

/**
 * The server of a stream of sends. It grants credits for the receives that it posts, so a message
 * never finds none, which would end the connection on an iWARP card.
 */
final class StreamSink extends TimedLoop {
  private final int receivesPerCredit;
  private long expected;
  private long replaced;
  private long credited;

  StreamSink(Device device, Plan plan) {
    super(device, plan, false);
    receivesPerCredit = plan.receivesPerCredit();
    for (int i = 0; i < Plan.CREDITS * receivesPerCredit; i++) {
      link.receive(incoming, size);
    }
  }

  @Override
  long run(long count) throws InterruptedException {
    long start = System.nanoTime();
    expected += count;
    while (replaced < expected) {
      takeSome();
    }
    return System.nanoTime() - start;
  }

  private void takeSome() throws InterruptedException {
    link.spin();
    int arrived = (int) (link.received - replaced);
    if (arrived == 0) {
      Thread.onSpinWait();
      return;
    }
    if (plan.bursts()) {
      replaceInBurst(arrived);
    } else {
      replace(arrived);
    }
    while (replaced - credited >= receivesPerCredit) {
      grantCredit();
    }
  }

  private void replaceInBurst(int count) {
    if (link.connection.receiveWork(Link.RECEIVE).data(incoming, 0, size).postBurst(count, 0)
        < count) {
      throw Link.refusedReceive();
    }
    replaced += count;
  }

  private void replace(int count) {
    for (int i = 0; i < count; i++) {
      if (!link.connection.receiveWork(Link.RECEIVE).data(incoming, 0, size).batched().post()) {
        throw Link.refusedReceive();
      }
    }
    link.connection.submitReceives();
    replaced += count;
  }

  private void grantCredit() throws InterruptedException {
    Link.checkInterrupt();
    while (!link.next().data(outgoing, 0, Long.BYTES).send()) {
      link.spin();
    }
    link.posted++;
    credited += receivesPerCredit;
  }
}
