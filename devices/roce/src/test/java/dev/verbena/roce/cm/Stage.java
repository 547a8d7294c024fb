package dev.verbena.roce.cm;

import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.random.RandomGenerator;

/** Two connection managers in virtual time, with a wire between them that loses and copies. */
final class Stage {
  static final UdpAddress CALLER =
      new UdpAddress(InetAddress.ofLiteral("192.0.2.1"), Packet.UDP_PORT);
  static final UdpAddress CALLEE =
      new UdpAddress(InetAddress.ofLiteral("192.0.2.2"), Packet.UDP_PORT);

  private record Task(long dueMs, Runnable action) {}

  /** A party that writes down what it hears. */
  final class Diary implements ExchangeListener {
    final List<String> heard = new ArrayList<>();
    Exchange exchange;

    @Override
    public void accepted(Offer offer, UdpAddress peer) {
      heard.add("accepted " + offer.privateData()[0]);
    }

    @Override
    public void confirmed() {
      heard.add("confirmed");
    }

    @Override
    public void rejected(Rejection rejection) {
      heard.add("rejected " + rejection.reason());
    }

    @Override
    public void disconnected(byte[] privateData) {
      heard.add("disconnected " + privateData[0]);
    }

    @Override
    public void lost(String how) {
      heard.add("lost");
    }

    @Override
    public void schedule(Duration delay, Runnable task) {
      tasks.add(new Task(nowMs + delay.toMillis(), task));
    }
  }

  final ConnectionManager caller;
  final ConnectionManager callee;
  final List<Mad> sent = new ArrayList<>();
  final List<Diary> served = new ArrayList<>();
  ConnectionManager.Service service = this::accept;

  private final Queue<Task> tasks = new PriorityQueue<>(Comparator.comparingLong(Task::dueMs));
  private final RandomGenerator random;
  private final double loss;
  private long nowMs;

  Stage(RandomGenerator random, double loss) {
    this.random = random;
    this.loss = loss;
    caller = new ConnectionManager(CALLER, this::carry, random);
    callee = new ConnectionManager(CALLEE, this::carry, random);
  }

  Diary call(int queuePair) {
    Diary diary = new Diary();
    diary.exchange =
        caller.connect(
            CALLEE,
            new Request(
                7, 1024, 0, new Path(0, 0, 1), new Offer(queuePair, 0, 1, 1, new byte[] {1})),
            diary);
    return diary;
  }

  void runFor(long ms) {
    for (long endMs = nowMs + ms; !tasks.isEmpty() && tasks.peek().dueMs <= endMs; ) {
      nowMs = tasks.peek().dueMs;
      tasks.remove().action.run();
    }
  }

  boolean isQuiet() {
    return tasks.isEmpty();
  }

  void deliver(Mad mad, UdpAddress to) {
    if (to.isSameHost(CALLEE)) {
      callee.receive(mad, CALLER, service);
    } else {
      caller.receive(mad, CALLEE, null);
    }
  }

  private void accept(Exchange exchange, Request request) {
    Diary diary = new Diary();
    diary.exchange = exchange;
    served.add(diary);
    exchange.accept(
        new Offer(
            100 + served.size(),
            0,
            1,
            1,
            new byte[] {(byte) (request.offer().privateData()[0] + 1)}),
        diary);
  }

  private int carry(Mad mad, UdpAddress to) {
    sent.add(mad);
    do {
      if (random.nextDouble() >= loss) {
        tasks.add(
            new Task(
                nowMs + 1 + random.nextLong(1 + (long) (2000 * loss)), () -> deliver(mad, to)));
      }
    } while (random.nextDouble() < loss);
    return 0;
  }
}
