package dev.verbena.rds.engine;

import java.nio.ByteBuffer;

/**
 * Gets acknowledgements out of Linux over TCP, where it sends none: its answer to a ping shows that
 * it has taken everything before that ping.
 *
 * <p>An answer does not say which ping it is for, and one can be lost with a connection. So it is
 * put down to the oldest unanswered ping, which may acknowledge too little but never too much.
 */
final class Probes {
  private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

  private final Outbox outbox;
  private final Ring<long[]> unanswered = new Ring<>(() -> new long[1]);
  private boolean expecting;

  Probes(Outbox outbox) {
    this.outbox = outbox;
  }

  /** Queues a ping if anything but pings is unacknowledged, and no answer is expected. */
  void sendIfNeeded() {
    if (!expecting && outbox.size() > (long) unanswered.size() * Port.OVERHEAD) {
      expecting = true;
      unanswered.add()[0] = queue(Ports.PROBE, Ports.PING).sequence;
    }
  }

  /**
   * Queues an empty message. Linux sends nothing more until its probe's answer counts the paths.
   */
  Outgoing queue(int from, int to) {
    Outgoing entry = outbox.add(null, from, to, EMPTY);
    if (from == Ports.PROBE || to == Ports.PROBE) {
      entry.extension = Header.PATHS;
      entry.extensionValue = 1;
    }
    return entry;
  }

  void answered() {
    expecting = false;
    if (!unanswered.isEmpty()) {
      outbox.acknowledge(unanswered.get(0)[0]);
      unanswered.removeFirst();
    }
  }

  void linkLost() {
    expecting = false;
  }

  void forget() {
    unanswered.removeIf(_ -> true);
  }
}
