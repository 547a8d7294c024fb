package dev.verbena.testkit.conformance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * What a device can leak: its threads, descriptors, and mappings of memory files and cards. Where
 * there is no {@code /proc}, only threads are seen.
 */
final class Footprint {
  /** Files that the JVM opens for itself, when it pleases. */
  private static final Pattern JVM_FILE =
      Pattern.compile("/proc/.*|/sys/.*|/dev/u?random|.*\\.(jar|class|log)|.*/lib/modules");

  private final Map<String, Long> amounts = new TreeMap<>();

  private Footprint() {}

  static Footprint now() {
    return of(Path.of("/proc/self"));
  }

  static Footprint of(Path process) {
    Footprint footprint = new Footprint();
    deviceThreads().forEach(thread -> footprint.add("thread " + thread.getName(), 1));
    if (Files.isDirectory(process)) {
      try {
        footprint.addDescriptors(process.resolve("fd"));
        footprint.addMappings(process.resolve("maps"));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return footprint;
  }

  static List<Thread> deviceThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("verbena-"))
        .toList();
  }

  boolean has(String what) {
    return amounts.containsKey(what);
  }

  /** Returns this footprint, with each kind in {@code extra} raised to that much above a base. */
  Footprint orAtLeast(Footprint base, Map<String, Long> extra) {
    Footprint raised = new Footprint();
    raised.amounts.putAll(amounts);
    extra.forEach(
        (what, amount) ->
            raised.amounts.merge(what, base.amounts.getOrDefault(what, 0L) + amount, Math::max));
    return raised;
  }

  /** Returns what this has more of than an earlier footprint. */
  Map<String, Long> beyond(Footprint earlier) {
    Map<String, Long> excess = new TreeMap<>();
    amounts.forEach(
        (what, amount) -> excess.put(what, amount - earlier.amounts.getOrDefault(what, 0L)));
    excess.values().removeIf(amount -> amount <= 0);
    return excess;
  }

  /** Fails unless the process soon holds no more than it did. Threads take a moment to end. */
  void assertRestored(Duration patience) throws InterruptedException {
    assertRestored(patience, _ -> true);
  }

  /** The same, for some kinds of resource alone. */
  void assertRestored(Duration patience, Predicate<String> kinds) throws InterruptedException {
    long start = System.nanoTime();
    while (true) {
      Map<String, Long> leaks = now().beyond(this);
      leaks.keySet().removeIf(kinds.negate());
      if (leaks.isEmpty()) {
        return;
      } else if (System.nanoTime() - start > patience.toNanos()) {
        fail("Process " + ProcessHandle.current().pid() + " leaked " + leaks);
      }
      Thread.sleep(2);
    }
  }

  private void add(String what, long amount) {
    amounts.merge(what, amount, Long::sum);
  }

  private void addDescriptors(Path directory) throws IOException {
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(directory)) {
      for (Path descriptor : descriptors) {
        target(descriptor)
            .filter(JVM_FILE.asMatchPredicate().negate())
            .ifPresent(target -> add("descriptor " + target, 1));
      }
    }
  }

  private static Optional<String> target(Path descriptor) {
    try {
      return Optional.of(Files.readSymbolicLink(descriptor).toString());
    } catch (IOException closedSinceListed) {
      return Optional.empty();
    }
  }

  private void addMappings(Path maps) throws IOException {
    for (String line : Files.readAllLines(maps, ISO_8859_1)) {
      // ZGC keeps the Java heap in a memory file.
      if ((line.contains("memfd:") && !line.contains("java_heap"))
          || line.contains("uverbs")
          || line.contains("infinibandevent")) {
        String[] fields = line.split("[- ]", 3);
        long bytes = Long.parseUnsignedLong(fields[1], 16) - Long.parseUnsignedLong(fields[0], 16);
        add("bytes mapped from " + line.substring(line.lastIndexOf("  ") + 1).strip(), bytes);
      }
    }
  }
}
