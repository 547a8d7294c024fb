package dev.verbena.cli.stat;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import java.util.function.Consumer;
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
  void itShowsThePathOfEachSocketUnderTheAgent() throws Exception {
    Consumer<ProcessBuilder> agent = Verbena.underTheAgent();
    try (Verbena server = Verbena.start("sdptest --tcp 4k 0", agent);
        Verbena _ =
            Verbena.start(
                "sdptest --tcp --seconds 100 4k 127.0.0.1 " + server.awaitPort() + " 1 1000",
                agent);
        Verbena text = Verbena.start("stat --interval 0.2 " + server.process().pid());
        Verbena json = Verbena.start("stat --json --interval 0.2 " + server.process().pid())) {
      text.await("127.0.0.1:\\d+ +127.0.0.1:\\d+ +shm +[1-9]");
      json.await("\"local\":\"127.*\"peer\":\"127.*\"path\":\"shm\",\"fast_bytes\":[1-9]\\d*}");
      // The connection that these questions come by.
      json.await("\"path\":\"tcp\",\"fast_bytes\":0,\"reason\":\"it has not had enough traffic");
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
