package dev.verbena.cli;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

final class MainTest {
  @Test
  void noCommandIsWrongUsageAndListsThem() throws Exception {
    Verbena.refuse("", 2, "bench");
  }

  @Test
  void aStackTraceIsPrintedOnRequest() throws Exception {
    Verbena.refuse("rping -c -a 127.0.0.1 -p 9 --debug", 1, "\tat dev.verbena");
  }

  @Test
  void devicesListsOneObjectALine() throws Exception {
    List<String> lines = Verbena.succeed("devices --json").lines().toList();
    assertTrue(
        lines.stream().allMatch(line -> line.matches("\\{\"name\".*\"available\".*}")),
        lines::toString);
    assertTrue(
        lines.stream().anyMatch(line -> line.matches(".*\"shm\".*\"atomics\".*\"message_size\".*")),
        lines::toString);
  }

  @Test
  void doctorTriesADevice() throws Exception {
    String report = Verbena.succeed("doctor --device shm");
    assertTrue(Pattern.compile("ok +shm: connected").matcher(report).find(), report);
  }
}
