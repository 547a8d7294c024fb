package dev.verbena.testkit.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The leak check must be able to fail, for each thing that it watches. */
final class FootprintTest {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  @Test
  void aDeviceThreadIsALeakUntilItEnds() throws Exception {
    Footprint before = Footprint.now();
    Semaphore release = new Semaphore(0);
    Thread.ofPlatform().name("verbena-forgotten").start(release::acquireUninterruptibly);
    try {
      assertLeaks(before, "thread verbena-forgotten=1");
    } finally {
      release.release();
    }
    before.assertRestored(PATIENCE);
  }

  @Test
  void aDescriptorIsALeakUntilItCloses(@TempDir Path directory) throws Exception {
    assumeTrue(Files.isDirectory(Path.of("/proc/self")), "There is no /proc");
    Footprint before = Footprint.now();
    try (OutputStream _ = Files.newOutputStream(directory.resolve("forgotten"))) {
      assertLeaks(before, "forgotten=1");
    }
    before.assertRestored(PATIENCE);
  }

  @Test
  void aMappingIsALeakUntilItIsUnmapped(@TempDir Path directory) throws Exception {
    assumeTrue(Files.isDirectory(Path.of("/proc/self")), "There is no /proc");
    // Mappings are told apart by name, so a plain file can stand in for a card.
    Path card = Files.write(directory.resolve("uverbs0"), new byte[65536]);
    Footprint before = Footprint.now();
    try (Arena arena = Arena.ofConfined()) {
      try (FileChannel file = FileChannel.open(card)) {
        file.map(FileChannel.MapMode.READ_ONLY, 0, 65536, arena);
      }
      assertLeaks(before, "uverbs0=65536");
    }
    before.assertRestored(PATIENCE);
  }

  @Test
  void memoryFilesCountAndTheJavaHeapDoesNot(@TempDir Path process) throws IOException {
    Footprint before = Footprint.of(process.resolve("absent"));
    Files.createDirectory(process.resolve("fd"));
    Files.write(
        process.resolve("maps"),
        List.of(
            "7f0000000000-7f0000002000 rw-s 00000000 00:01 7     /memfd:region (deleted)",
            "7f0000004000-7f0000005000 rw-s 00000000 00:01 8     /memfd:region (deleted)",
            "7f0000010000-7f0000020000 rw-s 00000000 00:01 9     /memfd:java_heap (deleted)",
            "7f0000030000-7f0000040000 rw-p 00000000 00:00 0"));
    assertEquals(
        Map.of("bytes mapped from /memfd:region (deleted)", 3 * 4096L),
        Footprint.of(process).beyond(before));
  }

  private static void assertLeaks(Footprint before, String what) {
    Topic.assertMentions(
        what,
        assertThrows(AssertionError.class, () -> before.assertRestored(Duration.ofMillis(10))));
  }
}
