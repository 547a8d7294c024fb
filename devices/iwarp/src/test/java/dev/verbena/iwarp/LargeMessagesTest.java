package dev.verbena.iwarp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Work;
import dev.verbena.harness.Seeds;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Messages of a mebibyte, with one thread that polls both ends. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "Elsewhere the JDK's gathering calls allocate")
final class LargeMessagesTest {
  private static final int SIZE = 1 << 20;
  private static final int PIECES = 8;
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private final Consumer<Completion> check = Completion::check;
  private final Random random = new Random(Seeds.first());
  private final Region[] sources = new Region[PIECES];
  private final Region[] sinks = new Region[PIECES];
  @AutoClose private Device device;
  private Connection near;
  private Connection far;
  private Region inbox;
  private RemoteRegion target;

  @ParameterizedTest
  @CsvSource({"on, 127.0.0.1, 1", "off, 127.0.0.1, 1", "off, ::1, 8"})
  void sendsWritesAndReadsMakeNoGarbage(String crc, String host, int pieces) throws Exception {
    connect(crc, host);
    awaitCleanStretch(pieces);
    for (int i = 0; i < PIECES; i++) {
      fill(sources[i]);
    }
    round(0, pieces);
    for (int i = 0; i < pieces; i++) {
      MemorySegment sent = sources[i].memory().asSlice(0, SIZE / pieces);
      assertEquals(-1, sent.mismatch(inbox.memory().asSlice(i * sent.byteSize(), sent.byteSize())));
      assertEquals(-1, sent.mismatch(sinks[i].memory().asSlice(0, sent.byteSize())));
    }
  }

  @Test
  void aReadIntoAClosedArenaFails() throws Exception {
    connect("off", "127.0.0.1");
    awaitCleanStretch(1);
    // The read waits behind a send, which waits for its receive.
    try (Arena arena = Arena.ofShared()) {
      Region sink = device.domain().register(arena.allocate(SIZE));
      assertTrue(near.work(0).data(sources[0]).send());
      assertTrue(near.work(1).data(sink).read(target, 0));
    }
    assertTrue(far.receive(0, inbox));
    RdmaException failure =
        assertThrows(
            RdmaException.class,
            () -> {
              for (int left = 2; left > 0; ) {
                left -= near.completions().await(PATIENCE, check);
              }
            });
    assertTrue(failure.getMessage().contains("read with id 1"), failure.getMessage());
  }

  private void connect(String crc, String host) throws Exception {
    device = Device.open("iwarp", DeviceOptions.defaults().setting("crc", crc));
    ConnectionOptions options = ConnectionOptions.defaults().maxPieces(PIECES);
    try (Listener listener = device.listen(new InetSocketAddress(InetAddress.ofLiteral(host), 0))) {
      var connecting = device.newConnection(options).connectAsync(listener.address());
      far = listener.accept(options);
      near = connecting.get();
    }
    for (int i = 0; i < PIECES; i++) {
      sources[i] = device.domain().allocate(SIZE);
      sinks[i] = device.domain().allocate(SIZE);
    }
    inbox = device.domain().allocate(SIZE);
    target = device.domain().allocate(SIZE, Access.REMOTE_READ, Access.REMOTE_WRITE).remote();
  }

  /** Until the compiler has done its work, the JDK's own code allocates. */
  private void awaitCleanStretch(int pieces) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (long allocated = -1; allocated != 0; ) {
      assertTrue(System.nanoTime() - deadline < 0, "The last rounds took " + allocated + " bytes");
      long before = THREADS.getCurrentThreadAllocatedBytes();
      for (int first = 0; first < PIECES; first++) {
        round(first, pieces);
      }
      allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
    }
  }

  /** Sends, writes and reads back, with other regions than the round before. */
  @SuppressWarnings("ThreadPriorityCheck") // Yielding only spares a busy machine.
  private void round(int first, int pieces) {
    assertTrue(far.receive(0, inbox));
    assertTrue(work(sources, first, pieces).send());
    assertTrue(work(sources, first, pieces).write(target, 0));
    assertTrue(work(sinks, first, pieces).read(target, 0));
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (int left = 4; left > 0; Thread.yield()) {
      assertTrue(System.nanoTime() - deadline < 0, "A round did not complete");
      left -= near.completions().poll(check) + far.completions().poll(check);
    }
  }

  private Work work(Region[] regions, int first, int pieces) {
    Work work = near.work(0);
    for (int i = 0; i < pieces; i++) {
      work.data(regions[(first + i) % PIECES], 0, SIZE / pieces);
    }
    return work;
  }

  private void fill(Region region) {
    byte[] bytes = new byte[SIZE];
    random.nextBytes(bytes);
    region.memory().copyFrom(MemorySegment.ofArray(bytes));
  }
}
