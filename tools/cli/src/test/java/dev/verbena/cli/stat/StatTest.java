package dev.verbena.cli.stat;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

final class StatTest {
  @Test
  void itShowsABusyConnectionUntilItsProcessEnds() throws Exception {
    try (Verbena server = Verbena.start("rping -s -a 127.0.0.1 -p 0");
        Verbena client = Verbena.start("rping -c -a 127.0.0.1 -p " + server.awaitPort());
        Verbena stat = Verbena.start("stat --interval 0.2 " + server.process().pid())) {
      stat.await(
          "#\\d+ 127.0.0.1:\\d+ +connected +[1-9]\\d* +[\\d.]+ +[\\d.]+ +\\d+/\\d+ +\\d+/\\d+ +0 +0");
      String json =
          Verbena.succeed("stat --json --count 1 --interval 0.1 " + client.process().pid());
      assertEquals(2, json.lines().count(), json);
      assertTrue(
          Pattern.compile("queue_pair.*\"bytes_sent\":[1-9].*\"send_depth\"").matcher(json).find(),
          json);
      server.process().destroyForcibly();
      assertTrue(stat.expect(0).err().contains("has ended"), stat::toString);
    }
  }

  @Test
  void aProcessThatIsNoJvmIsLeftAlone() throws Exception {
    Process sleeper = new ProcessBuilder("sleep", "100").start();
    try {
      Verbena.refuse("stat " + sleeper.pid(), 1, "No JVM");
      assertTrue(sleeper.isAlive());
    } finally {
      sleeper.destroy();
    }
  }

  @Test
  void withNoProcessItListsTheChoices() throws Exception {
    Verbena.refuse("stat", 2, "  " + ProcessHandle.current().pid() + " ");
  }
}
