package dev.verbena.cli.selftest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import dev.verbena.cli.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each device's module runs the whole suite, so a few of its checks do here. */
final class SelftestTest {
  @TempDir Path folder;

  @Test
  void whatPassedIsPrintedAndWhatWasSkippedIsInTheFile() throws Exception {
    try (Verbena run = start("--device shm --only aWrongKeyIsRefused|Multicast.*two")) {
      Map<String, Boolean> checks = checks(run.expect(0));
      assertEquals(
          List.of(
              "open",
              "Bench.write bandwidth",
              "Bench.read bandwidth",
              "Bench.send latency",
              "Errors.aWrongKeyIsRefused[one process]",
              "Errors.aWrongKeyIsRefused[two processes]"),
          List.copyOf(checks.keySet()));
      assertFalse(checks.containsValue(false), run::toString);
      assertTrue(
          report()
              .matches(
                  "(?s).*under test: shm.*skipped Multicast.*lacks MULTICAST.*6 passed, 0 failed.*"),
          report());
    }
  }

  @Test
  void bothFarProcessesStartThroughTheLauncherAndAFailedCheckFailsTheRun() throws Exception {
    // It lets the benchmark's peer start, and not the suite's.
    Path launcher =
        Files.writeString(
            folder.resolve("launcher"), "case \"$*\" in *PeerMain*) exec \"$@\";; esac; exit 3\n");
    try (Verbena run =
        start(
            "--device iwarp --peer 127.0.0.2 --only aWrongKeyIsRefused",
            "--via",
            "sh " + launcher)) {
      Map<String, Boolean> checks = checks(run.expect(1));
      assertEquals(true, checks.get("Bench.send latency"), run::toString);
      assertEquals(false, checks.get("Errors.aWrongKeyIsRefused[two processes]"), run::toString);
      assertTrue(report().matches("(?s).*\tat dev.verbena.*4 passed, 1 failed.*"), report());
    }
  }

  @Test
  void aPeerThatDoesNotStartEndsTheRunAtOnce() throws Exception {
    try (Verbena run = start("--device iwarp --peer 127.0.0.2 --via false")) {
      assertEquals(Map.of("open", true, "Bench", false), checks(run.expect(1)));
      assertTrue(run.err().contains("same paths"), run::toString);
    }
  }

  private Verbena start(String line, String... more) throws IOException {
    return Verbena.start(
        "selftest --json " + line,
        builder -> builder.directory(folder.toFile()).command().addAll(List.of(more)));
  }

  private String report() throws IOException {
    try (var files = Files.newDirectoryStream(folder, "verbena-selftest-*.txt")) {
      return Files.readString(files.iterator().next());
    }
  }

  private static Map<String, Boolean> checks(Verbena run) throws IOException {
    Map<String, Boolean> checks = new LinkedHashMap<>();
    for (String line : run.out().lines().toList()) {
      Json check = Json.parse(line);
      checks.put(check.get("check", String.class), check.get("passed", Boolean.class));
    }
    return checks;
  }
}
