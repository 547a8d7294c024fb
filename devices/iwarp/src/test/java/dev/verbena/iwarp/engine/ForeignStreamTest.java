package dev.verbena.iwarp.engine;

import static dev.verbena.iwarp.engine.Target.KEY;
import static dev.verbena.iwarp.engine.Target.SIZE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.verbena.iwarp.Frames;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The engine, given a standard peer's bytes. */
final class ForeignStreamTest {
  private static final byte[] TEXT = "thirty-one bytes, which pad out".getBytes(US_ASCII);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStreamCutAtAnyByteDoesTheSame(boolean crc) {
    byte[] stream =
        Frames.join(
            Frames.write(KEY, 8, TEXT),
            Frames.untagged(0x0143, 0, 1, 0, TEXT),
            Frames.untagged(0x4143, 0, 1, 31, TEXT),
            Frames.add(1, KEY, 0, 5),
            Frames.untagged(0x4148, 0, 2, 0, new byte[] {0, 0, 0x11, 0x11, 0, 0, 0, 0}),
            Frames.read(2, KEY, 8, 31));
    byte[] expected = new byte[4 * SIZE];
    ByteBuffer.wrap(expected)
        .order(ByteOrder.nativeOrder())
        .putLong(SIZE, 5)
        .put(SIZE + 8, TEXT)
        .put(2 * SIZE, TEXT)
        .put(2 * SIZE + 31, TEXT);
    for (int cut = 0; cut <= stream.length; cut++) {
      try (Target target = new Target(crc, StreamParameters.Opening.AWAIT_MESSAGE)) {
        target.feed(Arrays.copyOf(stream, cut));
        target.feed(Arrays.copyOfRange(stream, cut, stream.length));
        List<String> seen = new ArrayList<>();
        target
            .connection
            .completions()
            .poll(
                done ->
                    seen.add(
                        done.operation()
                            + " "
                            + (done.hasImmediate() ? done.immediate() : done.length())));
        assertEquals(List.of("RECEIVE 62", "RECEIVE_WRITE " + 0x1111), seen, "cut at " + cut);
        assertArrayEquals(expected, Target.memory(), "cut at " + cut);
        byte[] inboundReads = target.inboundReads();
        assertEquals(36 + 52, inboundReads.length, "an atomic's answer and a read's");
        assertArrayEquals(TEXT, Arrays.copyOfRange(inboundReads, 36 + 16, 36 + 16 + 31));
      }
    }
  }

  static Stream<Arguments> badFrames() {
    byte[] damaged = Frames.write(KEY, 0, TEXT);
    damaged[20] ^= 1;
    int shut = Target.SHUT.remote().key();
    return Stream.of(
        argumentSet("a write with an unknown key", 0x1100, Frames.write(KEY + 1, 0, TEXT)),
        argumentSet("a write past the end", 0x1101, Frames.write(KEY, SIZE - 30, TEXT)),
        argumentSet("a write that wraps", 0x1103, Frames.write(KEY, -8, TEXT)),
        argumentSet("a write that is not allowed", 0x0102, Frames.write(shut, 0, TEXT)),
        argumentSet("a read with an unknown key", 0x0100, Frames.read(1, KEY + 1, 0, 8)),
        argumentSet("a read past the end", 0x0101, Frames.read(1, KEY, 1, SIZE)),
        argumentSet("a read of 4 GiB", 0x0101, Frames.read(1, KEY, 0, -1)),
        argumentSet("an atomic that is not allowed", 0x0102, Frames.add(1, shut, 0, 1)),
        argumentSet("an atomic that is not aligned", 0x0207, Frames.add(1, KEY, 4, 1)),
        argumentSet("a send out of sequence", 0x1203, Frames.send(2, TEXT)),
        argumentSet("a send at an offset", 0x1204, Frames.untagged(0x4143, 0, 1, 4, TEXT)),
        argumentSet("a send on the wrong queue", 0x1201, Frames.untagged(0x4143, 1, 1, 0, TEXT)),
        argumentSet(
            "a send that is too long",
            0x1205,
            Frames.send(1, Frames.join(TEXT, TEXT, TEXT, TEXT, TEXT))),
        argumentSet(
            "a send that invalidates no window", 0x0209, Frames.untagged(0x4144, 0, 1, 0, TEXT)),
        argumentSet("an unknown opcode", 0x0206, Frames.untagged(0x414f, 0, 1, 0, TEXT)),
        argumentSet("an unknown DDP version", 0x1206, Frames.untagged(0x4243, 0, 1, 0, TEXT)),
        argumentSet("an unknown RDMAP version", 0x0205, Frames.untagged(0x4183, 0, 1, 0, TEXT)),
        argumentSet("a short read request", 0x02ff, Frames.untagged(0x4141, 1, 1, 0, new byte[8])),
        argumentSet("a frame shorter than its header", 0x02ff, new byte[] {0, 2, 0x41, 0x43}),
        argumentSet("a wrong CRC", 0x2002, damaged));
  }

  @ParameterizedTest
  @MethodSource("badFrames")
  void aBadFrameGetsItsTerminateAndTouchesNothing(int reason, byte[] frame) {
    for (boolean crc : reason == 0x2002 ? List.of(true) : List.of(true, false)) {
      for (int cut = 0; cut < frame.length; cut++) {
        try (Target target = new Target(crc, StreamParameters.Opening.AWAIT_MESSAGE)) {
          target.feed(Arrays.copyOf(frame, cut));
          target.feed(Arrays.copyOfRange(frame, cut, frame.length));
          assertEquals(reason, Frames.terminateIn(target.inboundReads()), "cut at " + cut);
          assertArrayEquals(new byte[4 * SIZE], Target.memory());
          assertTrue(target.connection.failure().isPresent());
        }
      }
    }
  }
}
