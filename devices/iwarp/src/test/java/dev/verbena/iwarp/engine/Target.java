package dev.verbena.iwarp.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Region;
import dev.verbena.harness.ManualConnection;
import dev.verbena.harness.ManualDevice;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;

/** An engine that a test feeds bytes, with an open region in the middle of memory that is shut. */
final class Target implements AutoCloseable {
  static final int SIZE = 256;

  private static final ManualDevice DEVICE = new ManualDevice();
  private static final MemorySegment MEMORY = Arena.global().allocate(4 * SIZE, 64);
  static final Region OPEN = DEVICE.domain().register(MEMORY.asSlice(SIZE, SIZE), Access.values());
  static final Region SHUT =
      DEVICE.domain().register(MEMORY.asSlice(0, SIZE), Access.ZERO_BASED, Access.REMOTE_READ);
  static final Region INBOX = DEVICE.domain().register(MEMORY.asSlice(2 * SIZE, SIZE));
  static final int KEY = OPEN.remote().key();

  final ManualConnection connection = DEVICE.open(ConnectionOptions.defaults());
  private final Pipe pipe = new Pipe(new ArrayDeque<>(), new ArrayDeque<>());
  private final Engine engine;

  Target(boolean crc, StreamParameters.Opening opening) {
    MEMORY.fill((byte) 0);
    engine =
        new Engine(connection, pipe, new StreamParameters(crc, 2, 2, opening), new Framing(64, 16));
    connection.onEnd(cause -> pipe.write(engine.finalBytes(cause != null)));
    assertTrue(connection.receive(1, INBOX, 0, SIZE / 2));
    assertTrue(connection.receive(2, INBOX, SIZE / 2, SIZE / 2));
  }

  void feed(byte[] bytes) {
    for (byte each : bytes) {
      pipe.in.add(each);
    }
    connection.step(
        () -> {
          engine.transmit();
          for (boolean moved = true; moved && !connection.hasEnded(); ) {
            moved = engine.progress();
          }
        });
  }

  byte[] inboundReads() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    pipe.out.forEach(bytes::write);
    return bytes.toByteArray();
  }

  static byte[] memory() {
    return MEMORY.toArray(JAVA_BYTE);
  }

  @Override
  public void close() {
    connection.close();
  }
}
