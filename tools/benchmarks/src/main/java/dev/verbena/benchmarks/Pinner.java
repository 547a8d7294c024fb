package dev.verbena.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Gives the busy thread of each end a core of its own, once a measurement has just two such ends.
 * Pinning a whole JVM would put its compiler on that core too, and tell it that there is no other.
 */
final class Pinner implements AutoCloseable {
  private static final long PERIOD_MS = 60;

  /** Until then a JVM is starting threads, which would inherit the core. */
  private static final long JVM_START_NS = 1_200_000_000;

  private final Thread watcher = Thread.ofPlatform().daemon().unstarted(this::watch);
  private final Map<Path, Long> usedNs = new HashMap<>();
  private final Map<Long, Long> firstSeenNs = new HashMap<>();
  private volatile boolean pinned;

  Pinner() {
    watcher.start();
  }

  boolean hasPinned() {
    return pinned;
  }

  @Override
  public void close() {
    watcher.interrupt();
  }

  private void watch() {
    try {
      List<String> cores = firstTwoCores();
      List<Path> busy;
      do {
        Thread.sleep(PERIOD_MS);
        busy = busyThreads();
      } while (cores.size() < 2 || busy.size() != 2);
      pinned = pin(busy.get(0), cores.get(0)) && pin(busy.get(1), cores.get(1));
    } catch (IOException | InterruptedException _) {
      // The measurement is reported as not pinned.
    }
  }

  private static boolean pin(Path thread, String core) throws IOException, InterruptedException {
    return new ProcessBuilder("taskset", "-pc", core, String.valueOf(thread.getFileName()))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start()
            .waitFor()
        == 0;
  }

  private static List<String> firstTwoCores() throws IOException {
    // The line ends with a list such as 0-3,8.
    String allowed = Files.readString(Path.of("/proc/self/status"));
    String[] first =
        allowed.replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1").split("(?=[-,])", -1);
    if (first.length < 2) {
      return List.of(first);
    }
    return List.of(
        first[0],
        first[1].startsWith("-")
            ? String.valueOf(Integer.parseInt(first[0]) + 1)
            : first[1].substring(1));
  }

  /** Returns those that ran for a third of the last period, or none while a JVM is starting. */
  private List<Path> busyThreads() throws IOException {
    List<Path> busy = new ArrayList<>();
    boolean starting = false;
    for (ProcessHandle process : ProcessHandle.current().descendants().toList()) {
      long ageNs =
          System.nanoTime() - firstSeenNs.computeIfAbsent(process.pid(), _ -> System.nanoTime());
      if (ageNs < JVM_START_NS && process.info().command().orElse("").endsWith("java")) {
        starting = true;
        continue;
      }
      try (Stream<Path> threads = Files.list(Path.of("/proc/" + process.pid() + "/task"))) {
        for (Path thread : threads.toList()) {
          long nowUsedNs = Child.cpuNs(thread);
          Long before = usedNs.put(thread, nowUsedNs);
          if (before != null
              && nowUsedNs - before > PERIOD_MS * 1_000_000 / 3
              && !Files.readString(thread.resolve("comm")).contains("Compiler")) {
            busy.add(thread);
          }
        }
      } catch (NoSuchFileException _) {
        // It has just ended.
      }
    }
    return starting ? List.of() : busy;
  }
}
