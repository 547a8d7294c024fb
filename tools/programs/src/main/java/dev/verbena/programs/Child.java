package dev.verbena.programs;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A process whose output goes to a file. */
record Child(String name, Process process, Path log) {
  private static final Duration START_TIME = Duration.ofMinutes(2);
  private static final int LINES_SHOWN = 40;

  void awaitOutput(String text) throws IOException, InterruptedException {
    long startNs = System.nanoTime();
    while (!output().contains(text)) {
      if (process.waitFor(Duration.ofMillis(20))
          || System.nanoTime() - startNs > START_TIME.toNanos()) {
        throw failure("did not print \"" + text + "\"");
      }
    }
  }

  /** Waits for the end, and returns the output. */
  String awaitSuccess(Duration timeout) throws IOException, InterruptedException {
    if (!process.waitFor(timeout)) {
      throw failure("did not end within " + timeout.toSeconds() + " s");
    } else if (process.exitValue() != 0) {
      throw failure("ended with status " + process.exitValue());
    }
    return output();
  }

  /** Kills the process and those that it has started. */
  void kill() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  private String output() throws IOException {
    return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
  }

  private IOException failure(String problem) throws IOException {
    List<String> lines = output().lines().toList();
    List<String> last = lines.subList(Math.max(0, lines.size() - LINES_SHOWN), lines.size());
    return new IOException(
        "%s %s. The end of %s:%n%s".formatted(name, problem, log, String.join("\n", last)));
  }
}
