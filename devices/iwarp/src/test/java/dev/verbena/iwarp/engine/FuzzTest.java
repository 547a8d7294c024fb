package dev.verbena.iwarp.engine;

import static dev.verbena.iwarp.engine.Target.SIZE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.harness.Fuzzer;
import dev.verbena.iwarp.Frames;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Whatever a peer sends, the engine throws nothing, and changes no memory that is shut. */
public final class FuzzTest {
  /** Stands for the open region's key, which is random. */
  private static final int KEY = 0x4b4b4b4b;

  @Test
  void setupAndFrames() throws Exception {
    byte[] data = new byte[40];
    byte[] work =
        Frames.join(
            Frames.write(KEY, 0, data),
            Frames.send(1, data),
            Frames.read(1, KEY, 0, 200),
            Frames.add(2, KEY, 8, 1));
    byte[] notes =
        Frames.join(
            Frames.read(1, ControlMessage.HELLO, ControlMessage.greeting(7), 0),
            Frames.write(ControlMessage.RUN, 80, new byte[0]),
            Frames.write(KEY, 0, data),
            Frames.write(ControlMessage.RAN, 1, new byte[0]));
    Fuzzer.run(
        FuzzTest.class,
        30_000,
        450,
        List.of(
            Frames.request(),
            Frames.join(new byte[] {0}, work),
            Frames.join(new byte[] {2}, notes)));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    if (input.length == 0) {
      return;
    }
    setUp(
        ByteBuffer.allocate(MpaFrame.LARGEST)
            .put(input, 0, Math.min(input.length, MpaFrame.LARGEST)));
    ByteBuffer stream = ByteBuffer.wrap(input.clone());
    for (int at = 1; at + Integer.BYTES <= input.length; at++) {
      if (stream.getInt(at) == KEY) {
        stream.putInt(at, Target.KEY);
      }
    }
    int mode = Byte.toUnsignedInt(input[0]);
    try (Target target =
        new Target(
            (mode & 1) != 0,
            (mode & 2) == 0
                ? StreamParameters.Opening.AWAIT_MESSAGE
                : StreamParameters.Opening.AWAIT_READY)) {
      assertTrue(target.connection.work(3).data(Target.INBOX, 0, 100).read(0, 1));
      assertTrue(target.connection.work(4).data(Target.INBOX, 0, 8).fetchAndAdd(0, 1, 1));
      int step = 1 + 4 * (63 - (mode >> 2));
      for (int at = 1; at < input.length; at += step) {
        target.feed(Arrays.copyOfRange(stream.array(), at, Math.min(input.length, at + step)));
      }
      target.connection.disconnect();
      assertEquals(4, target.connection.completions().poll(_ -> {}));
      byte[] memory = Target.memory();
      Arrays.fill(memory, SIZE, 3 * SIZE, (byte) 0);
      assertArrayEquals(new byte[memory.length], memory);
    }
  }

  private static void setUp(ByteBuffer bytes) {
    for (boolean isReply : List.of(false, true)) {
      try {
        if (MpaFrame.length(bytes, isReply) <= bytes.position()) {
          MpaFrame frame = MpaFrame.parse(bytes, isReply);
          StreamParameters parameters =
              isReply
                  ? MpaFrame.request(false, 4, new byte[0]).connectorParameters(frame)
                  : frame.acceptance(false, 4, new byte[0]).acceptorParameters();
          assertTrue(parameters.inbound() <= 128 && parameters.outbound() <= 4);
        }
      } catch (ProtocolException refused) {
        assertNotNull(refused.getMessage());
      }
    }
  }
}
