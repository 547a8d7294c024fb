package dev.verbena.sdp.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

/** How much memory a stream has, in virtual time. */
final class WindowTest {
  private static final long MS = 1_000_000;
  private static final int MIB = 1 << 20;
  private static final Layout USUAL = Layout.of(Layout.AUTOMATIC, Layout.AUTOMATIC);

  private final ByteBuffer bytes = ByteBuffer.allocate(1 << 16);
  private End writer = new End(USUAL, USUAL, 0);
  private End reader = new End(USUAL, USUAL, 0);

  @Test
  void aLongPathFillsWithinASecondAndAnIdleStreamGivesItAllBack() throws Violation {
    long first = stream(20 * MS, 1000 * MS, true);
    long second = stream(20 * MS, 1000 * MS, true);
    // The largest window carries 190 MiB a second on this path.
    assertTrue(first > 110 * MIB && second > 170 * MIB, first / MIB + " and " + second / MIB);

    for (int check = 0; check < 3; check++) {
      settle(20 * MS);
      for (End end : new End[] {writer, reader}) {
        end.protocol.shrinkIfIdle();
        end.protocol.sender().flush();
      }
    }
    assertTrue(writer.isQuiet() && reader.isQuiet());
    assertEquals(USUAL.size(), writer.bytesHeld());
    assertEquals(USUAL.size(), reader.bytesHeld());
    assertTrue(stream(20 * MS, 1000 * MS, true) > 110 * MIB);
  }

  @Test
  void aShortPathGetsNoMoreThanItNeeds() throws Violation {
    assertTrue(stream(MS / 10, 50 * MS, true) > 20 * MIB);
    assertTrue(writer.bytesHeld() < MIB / 2 && reader.bytesHeld() < 3 * MIB / 2);
  }

  @Test
  void aProgramThatDoesNotReadTakesAMebibyteAndNoMore() throws Violation {
    stream(20 * MS, 1000 * MS, false);
    assertTrue(reader.protocol.available() > MIB && reader.bytesHeld() < 3 * MIB / 2);
  }

  @Test
  void sizesThatTheProgramHasSetAreLimits() throws Violation {
    Layout set = Layout.of(MIB / 4, MIB / 8);
    writer = new End(set, set, 0);
    reader = new End(set, set, 0);
    assertTrue(stream(20 * MS, 1000 * MS, true) > MIB);
    assertEquals(set.size() + MIB / 8, writer.bytesHeld());
    assertTrue(reader.bytesHeld() < set.size() + MIB / 3);
  }

  @Test
  void smallRequestsAndRepliesAddNothing() throws Violation {
    for (int i = 0; i < 200; i++) {
      End from = i % 2 == 0 ? writer : reader;
      assertEquals(1000, from.write(bytes.clear().limit(1000), true));
      from.protocol.sender().flush();
      settle(MS);
    }
    assertEquals(2 * USUAL.size(), writer.bytesHeld() + reader.bytesHeld());
  }

  /** Writes all that it can for some time, and returns how much was read. */
  private long stream(long delayNs, long durationNs, boolean reads) throws Violation {
    long total = 0;
    for (long endNs = writer.nowNs + durationNs; writer.nowNs < endNs; ) {
      while (writer.protocol.sender().hasRoom()) {
        writer.write(bytes.clear(), true);
        writer.protocol.sender().flush();
      }
      tick(delayNs);
      total += reads ? readAll(reader) : 0;
    }
    return total;
  }

  private void settle(long delayNs) throws Violation {
    for (int i = 0; i < 20 * 20; i++) {
      tick(delayNs);
      readAll(reader);
      readAll(writer);
    }
  }

  private void tick(long delayNs) throws Violation {
    writer.nowNs += delayNs / 10;
    reader.nowNs = writer.nowNs;
    writer.runPath(reader, delayNs);
    reader.runPath(writer, delayNs);
  }

  private long readAll(End end) {
    long total = 0;
    while (end.protocol.available() > 0) {
      total += end.protocol.read(bytes.clear());
      end.protocol.sender().flush();
    }
    return total;
  }
}
