package dev.verbena.cli.datagram;

import dev.verbena.cli.support.TestData;
import dev.verbena.core.Completion;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.Destination;
import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import java.time.Duration;

/** Sends test messages in batches, and counts them. */
@SuppressWarnings("NonAtomicVolatileUpdate") // One thread counts, and another shows the count.
final class Outgoing {
  static final long SEED = 0x6d63_6b65_79L;

  private static final int BATCH = 64;
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Region message;
  private final long size;
  private volatile long sent;

  Outgoing(Device device, long size) {
    this.size = size;
    message = device.domain().allocate(size + 1);
    TestData.fill(message.memory().asSlice(0, size), SEED);
  }

  long sent() {
    return sent;
  }

  /** Returns once all have left. The endpoint must have a queue of its own for send completions. */
  void send(DatagramEndpoint endpoint, Destination to, int count) throws InterruptedException {
    for (int left = count; left > 0; left -= BATCH) {
      int batch = Math.min(left, BATCH);
      boolean posted = true;
      for (int i = 1; i <= batch; i++) {
        var work = endpoint.work(i).data(message, 0, size);
        // librdmacm's udaddy answers to the queue pair that the immediate data names.
        posted &=
            (i < batch ? work.unsignalled().batched() : work)
                .sendWithImmediate(to, endpoint.number());
      }
      if (!posted || endpoint.sendCompletions().await(PATIENCE, Completion::check) == 0) {
        throw new RdmaException(
            Reason.TIMED_OUT,
            "The device did not send what was posted",
            "Check that its link is up, and run 'verbena doctor'.");
      }
      sent = sent + batch;
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }
}
