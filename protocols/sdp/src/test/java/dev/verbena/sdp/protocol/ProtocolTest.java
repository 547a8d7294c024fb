package dev.verbena.sdp.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.harness.Fuzzer;
import dev.verbena.harness.Seeds;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

public final class ProtocolTest {
  /** One direction's writer and reader. */
  private static final class Flow {
    final End from;
    final End to;
    final ByteBuffer source;
    final ByteBuffer copy;
    final int eagerness;
    final boolean hasMemory;
    int offeredAt = -1;
    boolean shut;

    Flow(RandomGenerator random, End from, End to) {
      this.from = from;
      this.to = to;
      byte[] data = new byte[random.nextInt(1 << random.nextInt(18))];
      random.nextBytes(data);
      source = ByteBuffer.wrap(data);
      copy = ByteBuffer.allocate(data.length);
      hasMemory = random.nextInt(4) > 0;
      eagerness = 1 + random.nextInt(12);
    }

    void step(RandomGenerator random) throws Violation {
      from.nowNs += random.nextInt(1_000_000);
      if (random.nextInt(8) == 0) {
        from.answerAllocation(hasMemory && random.nextInt(8) > 0);
      } else if (random.nextInt(100) == 0 && from.protocol.shrinkIfIdle()) {
        from.protocol.sender().flush();
      }
      switch (random.nextInt(4 + eagerness)) {
        case 0 -> read(random);
        case 1 -> from.complete();
        case 2, 3 -> from.deliverTo(to);
        default -> write(random);
      }
    }

    private void write(RandomGenerator random) {
      Sender sender = from.protocol.sender();
      if (offeredAt >= 0 && !sender.isOffering()) {
        source.clear().position(offeredAt + sender.taken());
        offeredAt = -1;
      }
      source.limit(
          Math.min(source.capacity(), source.position() + random.nextInt(1 << random.nextInt(14))));
      if (offeredAt >= 0 || shut) {
        return;
      } else if (source.remaining() > 100 && sender.canOffer() && random.nextInt(4) == 0) {
        offeredAt = source.position();
        sender.offer(source, offeredAt, 0);
      } else if (source.position() < source.capacity()) {
        from.write(source, hasMemory && random.nextInt(8) > 0);
      } else {
        sender.shutDown();
        shut = true;
      }
      sender.flush();
    }

    private void read(RandomGenerator random) {
      Protocol reader = to.protocol;
      copy.limit(
          Math.min(copy.capacity(), copy.position() + random.nextInt(1 << random.nextInt(15))));
      reader.read(copy);
      int length = Math.min(reader.offered(), copy.remaining());
      if (random.nextInt(8) == 0) {
        reader.decline();
      } else if (length > 0 && reader.available() == 0) {
        copy.put(source.duplicate().clear().slice((int) reader.offerAddress(), length));
        reader.fetched(length);
      }
      reader.sender().flush();
    }

    boolean isDone() {
      // The end that finishes first disconnects, which tells the other.
      return (to.protocol.isFinished() || from.protocol.isFinished())
          && to.protocol.peerClosed()
          && to.protocol.available() == 0
          && from.isQuiet();
    }
  }

  @Test
  void randomWritesReadsAndShutdownsLoseNoByteAndNeverStick() {
    Seeds.each(
        2000,
        random -> {
          Layout small = layout(random);
          Layout other = layout(random);
          long first = (1L << 32) - random.nextInt(100);
          End one = new End(small, other, first);
          End two = new End(other, small, first);
          List<Flow> flows = List.of(new Flow(random, one, two), new Flow(random, two, one));
          for (int step = 0; !flows.stream().allMatch(Flow::isDone); step++) {
            assertTrue(step < 500_000, "The stream is stuck");
            flows.get(random.nextInt(2)).step(random);
          }
          flows.forEach(flow -> assertEquals(flow.source.clear(), flow.copy.flip()));
        });
  }

  private static Layout layout(RandomGenerator random) {
    Layout set = Layout.of(1 << random.nextInt(18), 1 << random.nextInt(17));
    return new Layout(
        set.payload(), random.nextInt(1, 8), set.ringSize(), set.ringSize() << random.nextInt(3));
  }

  @Test
  void noMessageMakesItThrowAnythingButAViolation() throws Exception {
    List<byte[]> samples = new ArrayList<>(List.of(Layout.of(0, 0).hello().toAnswer()));
    for (int id : new int[] {0xff, 0xfe, 2, 3, 4, 6}) {
      samples.add(
          ByteBuffer.allocate(41)
              .put((byte) 40)
              .putInt(id << 24 | 20)
              .putInt(40)
              .putInt(1)
              .putInt(0)
              .putInt(50)
              .array());
    }
    Fuzzer.run(ProtocolTest.class, 30_000, 150, samples);
  }

  /** Each message follows a byte that gives its length. */
  public static void fuzzerTestOneInput(byte[] input) {
    Layout layout = Layout.of(0, 0);
    End end = new End(layout, layout, 0);
    end.protocol.sender().offer(ByteBuffer.allocate(200), 0, 0);
    try {
      assertTrue(
          ((input.length > 0 && input[0] == 1) ? Hello.fromAnswer(input) : Hello.fromRequest(input))
                  .buffers()
              >= 3);
    } catch (Violation _) {
      // Most inputs are no Hello.
    }
    try {
      for (int at = 1, length; at < input.length; at += length + 1) {
        length = Math.min(Byte.toUnsignedInt(input[at - 1]), input.length - at);
        end.take(ByteBuffer.wrap(input, at, length).slice());
        assertTrue(end.protocol.available() <= input.length);
        end.protocol.read(ByteBuffer.allocate(length / 2));
      }
    } catch (Violation refused) {
      assertNotNull(refused.getMessage());
    }
  }
}
