package dev.verbena.roce.rc;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.roce.wire.InvariantCrc;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.PacketSink;
import dev.verbena.roce.wire.UdpAddress;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * A network in virtual time, which loses, copies, delays, marks and damages packets, and goes down.
 */
final class Network {
  /** IPv6, where all 32 bits of the CRC check the packet. */
  private static final UdpAddress ADDRESS =
      new UdpAddress(InetAddress.ofLiteral("::1"), Packet.UDP_PORT);

  private record Flight(long dueNs, long order, ByteBuffer bytes, Consumer<Packet> receiver) {}

  long nowNs;

  private final RandomGenerator random;
  private final double loss;
  private final double duplication;
  private final double reordering;
  private final double damage;
  private final double marking;
  private final InvariantCrc crc = new InvariantCrc();
  private final Packet leaving = new Packet(MemorySegment.ofArray(new byte[4200]));
  private final Queue<Flight> flights =
      new PriorityQueue<>(Comparator.comparingLong(Flight::dueNs).thenComparingLong(Flight::order));
  private long sent;
  private long downUntilNs;

  Network(RandomGenerator random) {
    this.random = random;
    loss = share(0.2);
    duplication = share(0.1);
    reordering = share(0.2);
    damage = share(0.05);
    marking = share(0.2);
  }

  PacketSink to(Consumer<Packet> receiver) {
    return new PacketSink() {
      @Override
      public Packet begin(int opcode, int queuePair, int sequence, int payloadLength) {
        return leaving.format(0, opcode, queuePair, sequence, payloadLength);
      }

      @Override
      public void commit() {
        crc.seal(leaving, ADDRESS, ADDRESS, 0);
        do {
          launch(leaving.memory().asSlice(0, leaving.length()).toArray(JAVA_BYTE), receiver);
        } while (happens(duplication));
      }
    };
  }

  /** Lets time pass until a moment or the next arrival, and delivers what is due. */
  void advance(long untilNs) {
    nowNs =
        Math.max(
            nowNs + 1000, flights.isEmpty() ? untilNs : Math.min(untilNs, flights.peek().dueNs));
    while (!flights.isEmpty() && flights.peek().dueNs <= nowNs) {
      Flight flight = flights.remove();
      Packet packet = new Packet(MemorySegment.ofBuffer(flight.bytes));
      if (packet.parse(0, flight.bytes.limit()) && crc.check(packet, ADDRESS, ADDRESS, 0)) {
        packet.setMarked(happens(marking));
        flight.receiver.accept(packet);
      }
    }
  }

  private void launch(byte[] bytes, Consumer<Packet> receiver) {
    if (nowNs >= downUntilNs && happens(0.001)) {
      downUntilNs = nowNs + random.nextLong(3_000_000_000L);
    }
    if (happens(damage)) {
      bytes[random.nextInt(bytes.length)] ^= (byte) random.nextInt(1, 256);
    }
    if (nowNs >= downUntilNs && !happens(loss)) {
      long delayNs =
          20_000 + (happens(reordering) ? random.nextLong(1L << random.nextInt(12, 25)) : 0);
      flights.add(new Flight(nowNs + delayNs, sent++, ByteBuffer.wrap(bytes), receiver));
    }
  }

  private double share(double most) {
    return List.of(0.0, most, random.nextDouble(most)).get(random.nextInt(3));
  }

  private boolean happens(double chance) {
    return random.nextDouble() < chance;
  }
}
