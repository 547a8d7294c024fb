package dev.verbena.benchmarks.programs;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.Header;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.SleepingMillisIdleStrategy;

/**
 * 8-byte messages over Aeron IPC, the quickest way that it offers: exclusive publications, claims
 * written in place, images polled directly and memory touched beforehand. The server holds the
 * driver, whose one thread sleeps between duty cycles to leave the cores to the two ends.
 */
public final class AeronIpc implements FragmentHandler {
  private static final String CHANNEL = "aeron:ipc?term-length=16m";
  private static final int TO_SERVER = 1;
  private static final int TO_CLIENT = 2;
  private static final int MESSAGES_A_STEP = 1024;
  private static final int FRAGMENTS_A_POLL = 256;

  // What a message says: whether the server is to answer it.
  private static final long QUIET = 0;
  private static final long ANSWER = 1;

  private final BufferClaim claim = new BufferClaim();
  private final ExclusivePublication out;
  private final Image in;
  private final int size;
  private boolean asked;

  private AeronIpc(Aeron aeron, int outStream, int inStream, int size) throws InterruptedException {
    this.size = size;
    out = aeron.addExclusivePublication(CHANNEL, outStream);
    Subscription subscription = aeron.addSubscription(CHANNEL, inStream);
    while (!out.isConnected() || subscription.imageCount() == 0) {
      Thread.sleep(1);
    }
    in = subscription.imageAtIndex(0);
  }

  /**
   * With a directory and the seconds after the test's name, it is the client. It prints one-way
   * microseconds for {@code latency}, and otherwise millions of messages a second.
   */
  public static void main(String[] arguments) throws Exception {
    int size = Integer.parseInt(arguments[0].replaceFirst(".*:", ""));
    if (Harness.isServer(arguments)) {
      serve(size);
      return;
    }
    try (Aeron aeron = Aeron.connect(new Aeron.Context().aeronDirectoryName(arguments[1]))) {
      AeronIpc client = new AeronIpc(aeron, TO_SERVER, TO_CLIENT, size);
      if (arguments[0].startsWith("latency")) {
        Harness.time(arguments, client::trips).printLatency(MESSAGES_A_STEP);
      } else {
        Harness.time(arguments, client::burst, client::trip).printRate(MESSAGES_A_STEP);
      }
    }
  }

  @Override
  public void onFragment(DirectBuffer buffer, int offset, int length, Header header) {
    asked = buffer.getLong(offset) == ANSWER;
  }

  private static void serve(int size) throws InterruptedException {
    MediaDriver driver =
        MediaDriver.launchEmbedded(
            new MediaDriver.Context()
                .threadingMode(ThreadingMode.SHARED)
                .sharedIdleStrategy(new SleepingMillisIdleStrategy(1))
                .termBufferSparseFile(false));
    // Closing the driver would unmap memory under the spinning thread; its files can just go.
    Runtime.getRuntime().addShutdownHook(new Thread(driver.context()::deleteDirectory));
    Aeron aeron =
        Aeron.connect(new Aeron.Context().aeronDirectoryName(driver.aeronDirectoryName()));
    Harness.ready(driver.aeronDirectoryName());
    AeronIpc server = new AeronIpc(aeron, TO_CLIENT, TO_SERVER, size);
    while (true) {
      server.answerSome();
    }
  }

  private void answerSome() {
    for (int i = 0; i < MESSAGES_A_STEP; i++) {
      if (poll()) {
        send(ANSWER);
      }
    }
  }

  private void trips() {
    for (int i = 0; i < MESSAGES_A_STEP; i++) {
      trip();
    }
  }

  private void burst() {
    for (int i = 0; i < MESSAGES_A_STEP; i++) {
      send(QUIET);
    }
  }

  private void trip() {
    send(ANSWER);
    while (!poll()) {
      if (in.isClosed()) {
        throw new IllegalStateException("The server has gone");
      }
    }
  }

  /** Returns whether a message came that asks for an answer. Nothing follows one that does. */
  private boolean poll() {
    if (in.poll(this, FRAGMENTS_A_POLL) == 0) {
      Thread.onSpinWait();
      return false;
    }
    return asked;
  }

  private void send(long message) {
    long outcome;
    while ((outcome = out.tryClaim(size, claim)) < 0) {
      if (outcome != Publication.BACK_PRESSURED && outcome != Publication.ADMIN_ACTION) {
        throw new IllegalStateException(
            "Aeron refused a message: " + Publication.errorString(outcome));
      }
      Thread.onSpinWait();
    }
    claim.buffer().putLong(claim.offset(), message);
    claim.commit();
  }
}
