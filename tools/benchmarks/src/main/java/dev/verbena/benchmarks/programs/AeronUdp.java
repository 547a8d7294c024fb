package dev.verbena.benchmarks.programs;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.Header;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.AgentInvoker;

/**
 * 8-byte messages over Aeron's UDP on loopback. Each process has its own driver, and runs it on its
 * one spinning thread, so that it needs a single core as verbena does. Publications are exclusive,
 * claims are written in place, datagrams hold up to 8 KiB and the window is 2 MiB.
 */
public final class AeronUdp implements FragmentHandler {
  private static final int STREAM = 1;
  private static final int MESSAGES_A_STEP = 1024;
  private static final int FRAGMENTS_A_POLL = 1024;
  private static final int WINDOW_BYTES = 2 << 20;

  private final BufferClaim claim = new BufferClaim();
  private final AgentInvoker driver;
  private final AgentInvoker conductor;
  private final ExclusivePublication out;
  private final Subscription in;
  private boolean asked;

  private AeronUdp(String inPort, String outPort) {
    MediaDriver media =
        MediaDriver.launchEmbedded(
            new MediaDriver.Context()
                .threadingMode(ThreadingMode.INVOKER)
                .termBufferSparseFile(false)
                .mtuLength(8192)
                .initialWindowLength(WINDOW_BYTES)
                .socketRcvbufLength(WINDOW_BYTES)
                .socketSndbufLength(WINDOW_BYTES));
    // Closing the driver would unmap memory under the spinning thread; its files can just go.
    Runtime.getRuntime().addShutdownHook(new Thread(media.context()::deleteDirectory));
    driver = media.sharedAgentInvoker();
    Aeron aeron =
        Aeron.connect(
            new Aeron.Context()
                .aeronDirectoryName(media.aeronDirectoryName())
                .preTouchMappedMemory(true)
                .useConductorAgentInvoker(true)
                .driverAgentInvoker(driver));
    conductor = aeron.conductorAgentInvoker();
    in = aeron.addSubscription(channel(inPort), STREAM);
    out = aeron.addExclusivePublication(channel(outPort), STREAM);
  }

  /**
   * With the ports and the seconds after the test's name, it is the client. It prints one-way
   * microseconds for {@code latency}, and otherwise millions of messages a second.
   */
  public static void main(String[] arguments) throws Exception {
    if (Harness.isServer(arguments)) {
      serve();
      return;
    }
    String[] ports = arguments[1].split(",", -1);
    AeronUdp client = new AeronUdp(ports[1], ports[0]);
    if (arguments[0].equals("latency")) {
      Harness.time(arguments, client::trips).printLatency(MESSAGES_A_STEP);
    } else {
      Harness.time(arguments, client::burst, client::trip).printRate(MESSAGES_A_STEP);
    }
    System.exit(0);
  }

  @Override
  public void onFragment(DirectBuffer buffer, int offset, int length, Header header) {
    asked = buffer.getLong(offset) != 0;
  }

  private static void serve() throws IOException {
    String own;
    String peer;
    try (DatagramSocket one = new DatagramSocket(0, InetAddress.getLoopbackAddress());
        DatagramSocket other = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      own = Integer.toString(one.getLocalPort());
      peer = Integer.toString(other.getLocalPort());
    }
    AeronUdp server = new AeronUdp(own, peer);
    Harness.ready(own + "," + peer);
    while (true) {
      server.awaitQuestion();
      server.send(true);
    }
  }

  private static String channel(String port) {
    return "aeron:udp?term-length=16m|endpoint=127.0.0.1:" + port;
  }

  private void trips() {
    for (int i = 0; i < MESSAGES_A_STEP; i++) {
      trip();
    }
  }

  private void burst() {
    for (int i = 0; i < MESSAGES_A_STEP; i++) {
      send(false);
    }
    runDriver();
  }

  private void trip() {
    send(true);
    awaitQuestion();
  }

  /** Takes messages up to one that asks for an answer. Nothing follows such a one. */
  private void awaitQuestion() {
    for (asked = false; !asked; in.poll(this, FRAGMENTS_A_POLL)) {
      runDriver();
    }
  }

  private void send(boolean asks) {
    for (long outcome; (outcome = out.tryClaim(Long.BYTES, claim)) < 0; runDriver()) {
      if (outcome == Publication.CLOSED || outcome == Publication.MAX_POSITION_EXCEEDED) {
        throw new IllegalStateException(
            "Aeron refused a message: " + Publication.errorString(outcome));
      }
    }
    claim.buffer().putLong(claim.offset(), asks ? 1 : 0);
    claim.commit();
  }

  private void runDriver() {
    driver.invoke();
    conductor.invoke();
  }
}
