package dev.verbena.roce.rc;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Region;
import dev.verbena.harness.Fuzzer;
import dev.verbena.harness.ManualConnection;
import dev.verbena.harness.ManualDevice;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.Syndrome;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** Whatever packets come, the engine throws nothing, and changes no memory that is shut. */
public final class FuzzTest {
  private static final int SIZE = 1024;
  private static final ManualDevice DEVICE = new ManualDevice();
  private static final MemorySegment MEMORY = Arena.global().allocate(4 * SIZE, 64);
  private static final Region OPEN =
      DEVICE.domain().register(MEMORY.asSlice(SIZE, 2 * SIZE), Access.values());

  /** Stands for the open region's key, which is random. */
  private static final int KEY = 0x4b4b4b4b;

  @Test
  void packets() throws Exception {
    List<byte[]> samples = new ArrayList<>();
    for (int opcode = 0; opcode < 256; opcode++) {
      if (Opcode.traits(opcode) != 0 && (Opcode.traits(opcode) & Opcode.UNRELIABLE) == 0) {
        byte[] bytes = new byte[400];
        Packet packet = new Packet(MemorySegment.ofArray(bytes));
        int payload = packet.format(1, opcode, 2, 0, 0).has(Opcode.PAYLOAD) ? 256 : 0;
        if (packet.format(1, opcode, 2, 0, payload).has(Opcode.RETH)
            || opcode == Opcode.FETCH_AND_ADD) {
          packet.setTransfer(0, KEY, 256);
        }
        if (opcode == Opcode.SELECTIVE_ACKNOWLEDGE) {
          packet.setAcknowledgement(Syndrome.SEQUENCE_ERROR, 5);
          packet.setBitmapWord(0, 0b10000);
        }
        bytes[0] = (byte) (packet.length() / 4);
        samples.add(Arrays.copyOf(bytes, 1 + packet.length()));
        // The same packet, come early.
        bytes[Packet.BASE_HEADER_BYTES] = 1;
        samples.add(Arrays.copyOf(bytes, 1 + packet.length()));
      }
    }
    Fuzzer.run(FuzzTest.class, 30_000, 400, samples);
  }

  /** Each packet follows a byte that gives its length in words. */
  public static void fuzzerTestOneInput(byte[] input) {
    ByteBuffer bytes = ByteBuffer.wrap(input.clone());
    for (int at = 0; at + Integer.BYTES <= input.length; at++) {
      if (bytes.getInt(at) == KEY) {
        bytes.putInt(at, OPEN.remote().key());
      }
    }
    Network nowhere = new Network(new SplittableRandom(0));
    try (ManualConnection connection = DEVICE.open(ConnectionOptions.defaults())) {
      RcTransport link =
          new RcTransport(
              connection,
              new RcParameters(2, 0, 0, 256, 2, 1 << 16, true, input.length % 3 > 0),
              nowhere.to(_ -> {}),
              new Semaphore(1 << 16),
              null,
              0);
      assertTrue(connection.receive(1, OPEN, 0, 600));
      assertTrue(connection.work(2).data(OPEN, 0, 512).read(0, 1));
      assertTrue(connection.work(3).data(OPEN, 0, 8).fetchAndAdd(0, 1, 1));
      assertTrue(connection.work(4).data(OPEN, 0, 300).send());
      connection.step(() -> link.transmit(0));
      Packet packet = new Packet(MemorySegment.ofBuffer(bytes));
      for (int at = 1, length; at < input.length; at += length + 1) {
        length = Math.min(4 * Byte.toUnsignedInt(input[at - 1]), input.length - at);
        long nowNs = at * 100_000L;
        if (packet.parse(at, length) && !packet.has(Opcode.UNRELIABLE)) {
          connection.step(() -> link.receive(packet, nowNs));
        }
        connection.step(() -> link.progress(nowNs));
      }
      connection.step(() -> link.peerLeft(input, 0));
      assertEquals(4, connection.completions().poll(_ -> {}));
      assertArrayEquals(new byte[SIZE], MEMORY.asSlice(0, SIZE).toArray(JAVA_BYTE));
      assertArrayEquals(new byte[SIZE], MEMORY.asSlice(3 * SIZE).toArray(JAVA_BYTE));
    }
  }
}
