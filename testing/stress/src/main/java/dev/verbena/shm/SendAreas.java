package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.linux.Descriptors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Send areas for the races, used again and again: far more than are ever in use at once. */
final class SendAreas {
  private static final SendArea[] ALL =
      Stream.generate(SendAreas::make).limit(2048).toArray(SendArea[]::new);
  private static final AtomicInteger NEXT = new AtomicInteger();

  private SendAreas() {}

  static SendArea fresh() {
    SendArea area = ALL[NEXT.getAndIncrement() & (ALL.length - 1)];
    area.memory.asSlice(SendArea.RING, 64).fill((byte) 0);
    area.setConsumed(0);
    area.setWake(Doorbell.AWAKE);
    return area;
  }

  /** Publishes a send of 8 bytes at the start of the ring. */
  static void send(SendArea area, long body) {
    RingWriter ring = new RingWriter(area);
    int size = Records.size(Records.SEND, Long.BYTES);
    long at = ring.claim(size);
    area.memory.set(JAVA_LONG, at + Records.SEND_BODY, body);
    ring.append(at, Records.SEND, size);
    ring.publish();
  }

  static boolean hasRecord(SendArea area) {
    return area.header(0, area.ringSize()) != 0;
  }

  static long body(SendArea area) {
    return area.memory.get(JAVA_LONG, SendArea.RING + Records.SEND_BODY);
  }

  private static SendArea make() {
    int file = SendArea.createFile(1);
    try {
      return SendArea.map(file);
    } finally {
      Descriptors.close(file);
    }
  }
}
