package dev.verbena.cli.rds;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class RdsCommandsTest {
  private static final String PORT = " --carrier-port 28634 ";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--transport tcp",
        "--device shm --rdma",
        "--device iwarp --rdma",
        "--device roce --rdma",
        "--device shm"
      })
  void theSampleServerPrintsTheText(String way) throws Exception {
    try (Verbena server = start("rds-sample -s 127.0.0.1" + PORT + way)) {
      Verbena.succeed("rds-sample -s 127.0.0.1 -c 127.0.0.2" + PORT + way);
      String text = server.expect(0).out().strip();
      assertEquals(94, text.length());
      assertTrue(text.startsWith("!\"#") && text.endsWith("|}~"), text);
    }
  }

  @Test
  void aPassiveEndIsPingedShownAndStressed() throws Exception {
    try (Verbena server = start("rds-stress" + PORT.stripTrailing())) {
      assertTrue(
          Verbena.succeed("rds-ping -c 2 -i 0 -I 127.0.0.9" + PORT + "127.0.0.1")
              .contains("2 answered"));
      String info = Verbena.succeed("rds-info " + server.process().pid());
      assertTrue(
          info.contains("node 127.0.0.1 on shm")
              && info.contains("4000")
              && info.contains("127.0.0.9"),
          info);
      Verbena.refuse("rds-sample" + PORT + "-s 127.0.0.1", 1, "an address of its own");

      List<String> lines =
          Verbena.succeed("rds-stress -s 127.0.0.1" + PORT + "-t 3 -d 4 -q 10k -D 64k -v -T 0.5")
              .lines()
              .toList();
      assertTrue(lines.getLast().matches("[1-9]\\d* requests on 3 task.*"), lines::toString);
      assertTrue(server.expect(0).out().contains(lines.getLast()), server::toString);
    }
  }

  @Test
  void mistakesAreExplained() throws Exception {
    Verbena.refuse("rds-ping --timeout 3" + PORT + "127.0.0.77", 1, "listens");
    Verbena.refuse(
        "rds-sample -s 127.0.0.1 --transport tcp --rdma" + PORT.stripTrailing(),
        1,
        "carries no RDMA");
    Verbena.refuse("rds-stress -s 127.0.0.1 -q 2", 2, "8 bytes");
  }

  private static Verbena start(String line) throws Exception {
    Verbena server = Verbena.start(line);
    server.awaitPort();
    return server;
  }
}
