package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.linux.Descriptors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Lanes for the races, used again and again: far more than are ever in use at once. */
final class Lanes {
  private static final Lane[] ALL = Stream.generate(Lanes::make).limit(2048).toArray(Lane[]::new);
  private static final AtomicInteger NEXT = new AtomicInteger();

  private Lanes() {}

  static Lane fresh() {
    Lane lane = ALL[NEXT.getAndIncrement() & (ALL.length - 1)];
    lane.memory.asSlice(Lane.RING, 64).fill((byte) 0);
    lane.setConsumed(0);
    lane.setWake(Doorbell.AWAKE);
    return lane;
  }

  /** Publishes a send of 8 bytes at the start of the ring. */
  static void send(Lane lane, long body) {
    RingWriter ring = new RingWriter(lane);
    int size = Records.size(Records.SEND, Long.BYTES);
    long at = ring.claim(size);
    lane.memory.set(JAVA_LONG, at + Records.SEND_BODY, body);
    ring.append(at, Records.SEND, size);
    ring.publish();
  }

  static boolean hasRecord(Lane lane) {
    return lane.header(0, lane.ringSize()) != 0;
  }

  static long body(Lane lane) {
    return lane.memory.get(JAVA_LONG, Lane.RING + Records.SEND_BODY);
  }

  private static Lane make() {
    int file = Lane.createFile(1);
    try {
      return Lane.map(file);
    } finally {
      Descriptors.close(file);
    }
  }
}
