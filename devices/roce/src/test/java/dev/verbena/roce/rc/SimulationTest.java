package dev.verbena.roce.rc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Counter;
import dev.verbena.harness.ManualConnection;
import dev.verbena.harness.ManualDevice;
import dev.verbena.harness.Seeds;
import dev.verbena.harness.Workload;
import dev.verbena.roce.wire.Packet;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Two engines at work on each other across a bad network, against a model of memory. */
final class SimulationTest {
  @AutoClose private final ManualDevice device = new ManualDevice();
  private final Workload.Memory forth = new Workload.Memory(device.domain());
  private final Workload.Memory back = new Workload.Memory(device.domain());

  private final class End implements AutoCloseable {
    final CompletionQueue receives = device.newCompletionQueue(16);
    final ManualConnection connection;
    final Network network;
    RcTransport link;

    End(Network network, int reads) {
      this.network = network;
      connection = device.open(Workload.options(receives).readsInFlight(reads));
    }

    void start(RcParameters parameters, Semaphore reorderBytes, End peer) {
      link =
          new RcTransport(
              connection,
              parameters,
              network.to(
                  packet -> peer.connection.step(() -> peer.link.receive(packet, network.nowNs))),
              reorderBytes,
              null,
              0);
    }

    /** Returns when its next turn is due. */
    long turn(boolean polled) {
      connection.step(() -> link.answer(network.nowNs, polled));
      connection.step(() -> link.progress(network.nowNs));
      return link.hasWork() ? network.nowNs : link.dueNs();
    }

    @Override
    public void close() {
      connection.close();
      receives.close();
    }
  }

  @Test
  void everyRequestCompletesOnceAndInOrderWithTheRightBytes() {
    Seeds.each(3000, this::run);
    assertTrue(
        device.count(Counter.PACKETS_RESENT) > 0 && device.count(Counter.RECEIVER_NOT_READY) > 0);
  }

  private void run(RandomGenerator random) {
    Network network = new Network(random);
    int reads = random.nextInt(1, 6);
    try (End one = new End(network, reads);
        End other = new End(network, reads)) {
      int mtu = 256 << random.nextInt(5);
      int buffer = 1 << random.nextInt(12, 22);
      boolean ownKind = random.nextBoolean();
      boolean selective = ownKind && random.nextInt(4) > 0;
      int budget = random.nextInt(4) == 0 ? random.nextInt(100_000) : 1 << 24;
      Semaphore memory = new Semaphore(budget);
      int out = firstSequence(random);
      int in = firstSequence(random);
      one.start(
          new RcParameters(2, out, in, mtu, reads, buffer, ownKind, selective), memory, other);
      other.start(
          new RcParameters(3, in, out, mtu, reads, buffer, ownKind, selective), memory, one);
      List<Workload> loads =
          List.of(
              new Workload(random, one.connection, other.connection, forth, 25),
              new Workload(random, other.connection, one.connection, back, random.nextInt(25)));
      for (int turn = 0; !loads.stream().allMatch(Workload::isDone); turn++) {
        assertTrue(turn < 500_000, "The engines are stuck");
        loads.forEach(Workload::step);
        network.advance(Math.min(one.turn(random.nextBoolean()), other.turn(random.nextBoolean())));
      }
      loads.forEach(Workload::verifyMemory);
      List.of(one, other).forEach(end -> end.connection.step(() -> end.link.leave(null)));
      assertEquals(budget, memory.availablePermits());
    }
  }

  /** Half of the connections soon pass 2^24. */
  private static int firstSequence(RandomGenerator random) {
    return Packet.MASK_24 - random.nextInt(random.nextBoolean() ? 40 : Packet.MASK_24);
  }
}
