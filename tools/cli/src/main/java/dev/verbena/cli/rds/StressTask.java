package dev.verbena.cli.rds;

import dev.verbena.cli.rds.Stress.Flag;
import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Failures;
import dev.verbena.rds.Envelope;
import dev.verbena.rds.RdsSocket;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * One socket of {@code rds-stress}, with a flow to each of the peer's. It never blocks in a send,
 * since two ends that did would stop receiving, and hold each other back for ever.
 */
final class StressTask {
  private static final Duration RETRY_AFTER = Duration.ofMillis(1);
  private static final Duration LOOK_UP_AFTER = Duration.ofMillis(50);
  private static final int MOST_AT_ONCE = 256;

  private final Stress stress;
  private final RdsSocket socket;
  private final StressFlow[] flows;
  private final StressPacer pacer;
  private final int headerBytes;
  private final ByteBuffer out;
  private final ByteBuffer in;
  private final MemorySegment outBytes;
  private final MemorySegment inBytes;
  private final Envelope envelope = new Envelope();
  private volatile boolean asks;
  private volatile boolean settled;
  private volatile boolean stopped;

  StressTask(
      Stress stress,
      RdsSocket socket,
      InetAddress peer,
      boolean asks,
      StressPacer pacer,
      StressReport report) {
    this.pacer = pacer;
    this.stress = stress;
    this.socket = socket;
    this.asks = asks;
    flows = new StressFlow[stress.tasks()];
    for (int i = 0; i < flows.length; i++) {
      flows[i] =
          new StressFlow(
              stress, socket, new InetSocketAddress(peer, stress.port() + 1 + i), report);
    }
    headerBytes = StressHeader.bytes(peer);
    int longest = Math.max(stress.request(), stress.answer());
    out = StressHeader.withBody(ByteBuffer.allocateDirect(longest), headerBytes);
    in = ByteBuffer.allocateDirect(longest);
    outBytes = MemorySegment.ofBuffer(out);
    inBytes = MemorySegment.ofBuffer(in);
  }

  /** Runs until {@link #stop}. */
  void run() throws InterruptedException {
    for (int first = 0; !stopped; first = (first + 1) % flows.length) {
      boolean asking = asks;
      boolean mayAsk = asking && pacer.mayAsk();
      boolean room = true;
      boolean waiting = false;
      // The flows take turns at being first, or one would take all the room there is.
      for (int i = 0; i < flows.length; i++) {
        StressFlow flow = flows[(first + i) % flows.length];
        room &= flow.send(out, mayAsk);
        waiting |= flow.isWaiting();
      }
      settled = !asking && !waiting;
      boolean burstIsDue = asking && pacer.sent(room, waiting);
      if (burstIsDue && pacer.mayAsk()) {
        continue;
      }
      boolean came =
          socket.receive(in.clear(), envelope, room && !burstIsDue ? LOOK_UP_AFTER : RETRY_AFTER);
      // A round of refused sends costs more than a message, so what has come is taken first.
      for (int left = room ? 0 : MOST_AT_ONCE; came; ) {
        take();
        came = left-- > 0 && socket.tryReceive(in.clear(), envelope);
      }
    }
  }

  /** Lets it go on answering, with no more requests of its own. */
  void stopAsking() {
    asks = false;
  }

  /** Returns whether it has stopped asking, and has all its answers. */
  boolean isSettled() {
    return settled;
  }

  void stop() {
    stopped = true;
  }

  /** Throws what has kept its messages from the peer's node, if anything has. */
  void checkDelivery() throws InterruptedException {
    socket.flush(Duration.ZERO);
  }

  /** Takes back what is still queued, so that closing waits for no peer that has gone. */
  void cancel(boolean shown) {
    for (StressFlow flow : flows) {
      long startNs = System.nanoTime();
      int count = socket.cancel(flow.peer());
      if (shown) {
        System.out.printf(
            "Cancelling %d message(s) from port %d to %s took %d msec%n",
            count,
            socket.address().getPort(),
            Addresses.text(flow.peer()),
            (System.nanoTime() - startNs) / 1_000_000);
      }
    }
  }

  private void take() {
    InetSocketAddress sender = envelope.sender();
    int number = sender.getPort() - stress.port() - 1;
    if (number < 0 || number >= flows.length || !flows[number].peer().equals(sender)) {
      throw Failures.corrupt(
          "a message came from " + Addresses.text(sender) + ", which is no task of the peer's");
    }
    int length = envelope.length();
    if (length == 0) {
      // rds-tools sends an empty message with each read that it does not fence.
      return;
    }
    flows[number].require(
        !stress.has(Flag.VERIFY)
            || length <= headerBytes
            || envelope.isTruncated()
            || MemorySegment.mismatch(inBytes, headerBytes, length, outBytes, headerBytes, length)
                < 0,
        "has the wrong bytes");
    flows[number].take(in, length, envelope.cookie());
  }
}
