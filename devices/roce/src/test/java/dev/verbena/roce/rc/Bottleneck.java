package dev.verbena.roce.rc;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.PacketSink;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** One direction of a path in virtual time: a queue, a link of some rate, and a delay. */
final class Bottleneck {
  /**
   * What a path is like, each way.
   *
   * @param markBytes the queue's length from which packets are marked as congested
   */
  record Shape(double bytesPerNs, long delayNs, double loss, int queueBytes, int markBytes) {}

  private record Flight(
      long dueNs, MemorySegment bytes, boolean marked, Consumer<Packet> receiver) {}

  /** Chooses packets to lose, besides the random ones. */
  Predicate<Packet> loses = _ -> false;

  long sent;
  long lost;
  long overflowed;

  private final Shape shape;
  private final RandomGenerator random;
  private final LongSupplier clock;
  private final Packet leaving = new Packet(MemorySegment.ofArray(new byte[4200]));
  private final Queue<Flight> flights = new ArrayDeque<>();
  private long freeAtNs;

  Bottleneck(Shape shape, RandomGenerator random, LongSupplier clock) {
    this.shape = shape;
    this.random = random;
    this.clock = clock;
  }

  PacketSink to(Consumer<Packet> receiver) {
    return new PacketSink() {
      @Override
      public Packet begin(int opcode, int queuePair, int sequence, int payloadLength) {
        return leaving.format(0, opcode, queuePair, sequence, payloadLength);
      }

      @Override
      public void commit() {
        launch(receiver);
      }
    };
  }

  long dueNs() {
    return flights.isEmpty() ? RcTransport.NEVER : flights.element().dueNs;
  }

  void deliver() {
    while (dueNs() <= clock.getAsLong()) {
      Flight flight = flights.remove();
      Packet packet = new Packet(flight.bytes);
      if (!packet.parse(0, (int) flight.bytes.byteSize())) {
        throw new AssertionError("A packet does not parse");
      }
      packet.setMarked(flight.marked);
      flight.receiver.accept(packet);
    }
  }

  private void launch(Consumer<Packet> receiver) {
    sent++;
    long nowNs = clock.getAsLong();
    double queued = Math.max(0, freeAtNs - nowNs) * shape.bytesPerNs;
    if (queued > shape.queueBytes) {
      overflowed++;
    } else if (loses.test(leaving) || random.nextDouble() < shape.loss) {
      lost++;
    } else {
      freeAtNs = Math.max(freeAtNs, nowNs) + (long) (leaving.length() / shape.bytesPerNs);
      byte[] bytes = leaving.memory().asSlice(0, leaving.length()).toArray(JAVA_BYTE);
      flights.add(
          new Flight(
              freeAtNs + shape.delayNs,
              MemorySegment.ofArray(bytes),
              queued > shape.markBytes,
              receiver));
    }
  }
}
