package dev.verbena.cli.rds;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import dev.verbena.harness.PemIdentity;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class RdsCommandsTest {
  private static final String PORT = " --carrier-port 28634 ";
  private static final String PASSIVE = "rds-stress -r 127.0.0.1 -p 0" + PORT;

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
    try (Verbena server = start(PASSIVE)) {
      assertTrue(
          Verbena.succeed("rds-ping -c 3 -n 2 -Q 0 -i 10msec -I 127.0.0.9" + PORT + "127.0.0.1")
              .contains("3 answered"));
      String info = Verbena.succeed("rds-info " + server.process().pid());
      assertTrue(info.contains("node 127.0.0.1 on shm") && info.contains("127.0.0.9"), info);
      Verbena.refuse("rds-sample" + PORT + "-s 127.0.0.1", 1, "an address of its own");
      List<String> lines =
          Verbena.succeed(
                  active(server)
                      + "-t 3 -d 4 -q 10k -D 16k -I 4 -v -z -T 0.3 -Q 32 --sync-always-bursty --async --disable-inq")
              .lines()
              .toList();
      assertEquals(3, lines.size(), lines::toString);
      assertTrue(lines.get(1).matches("[1-9]\\d* requests on 3 task.*"), lines::toString);
      assertTrue(lines.getLast().endsWith("(average)"), lines::toString);
      assertTrue(server.expect(0).out().contains(lines.get(1)), server::toString);
    }
  }

  @Test
  void ctrlCEndsARunWithNoTimeAtBothEnds() throws Exception {
    try (Verbena server = start(PASSIVE + "--transport tcp");
        Verbena client =
            Verbena.start(
                active(server)
                    + "--transport tcp -o -T 0 -c -d 16 -q 1m --show-histogram --show-perfdata --rdma-use-notify 1")) {
      client.await("::1,1048576,63,0,");
      String reset = "rds-stress --reset --pid " + client.process().pid() + " -s ";
      Verbena.succeed(reset + "127.0.0.1");
      Verbena.refuse(reset + "127.0.0.8", 1, "no such connection");
      String out = client.interrupt().expect(0).out();
      assertTrue(out.contains("RTT histogram"), out);
      assertEquals(
          List.of(11),
          out.lines()
              .filter(line -> line.startsWith("::"))
              .map(line -> line.split(",", -1).length)
              .distinct()
              .toList());
      // With -o the passive end sends no request.
      assertTrue(
          server.expect(0).out().matches("(?s).*\\n +1 +0 .*\\(average\\)\\n"), server::toString);
    }
  }

  @Test
  void anEndWhosePeerIsKilledFails() throws Exception {
    try (Verbena server = start(PASSIVE + "--transport tcp");
        Verbena client = Verbena.start(active(server) + "--transport tcp -T 600")) {
      server.await("tsks");
      client.process().destroyForcibly();
      assertTrue(server.expect(1).err().contains("disconnected early"), server::toString);
    }
  }

  @Test
  void anEndWhosePeerAbortsFails() throws Exception {
    try (Verbena server = start(PASSIVE + "--transport tcp");
        Verbena client =
            Verbena.start(
                active(server) + "--transport tcp -T 600 --abort-after 1 --cancel-sent-to")) {
      assertTrue(client.expect(1).err().contains("aborted after 1 s"), client::toString);
      assertTrue(client.out().contains("Cancelling"), client::toString);
      assertTrue(server.expect(1).err().contains("disconnected early"), server::toString);
    }
  }

  @Test
  void withTlsOnlyATrustedEndIsServed(@TempDir Path folder) throws Exception {
    PemIdentity own = PemIdentity.create(folder, "own");
    String tls = own.flagsTrusting(own);
    try (Verbena server = start(PASSIVE + tls)) {
      String active = active(server) + "-r 127.0.0.2 -D 4k -v -T 0.2";
      Verbena.refuse(active, 1, "--tls options");
      Verbena.refuse(
          active + PemIdentity.create(folder, "other").flagsTrusting(own), 1, "--tls options");
      assertTrue(
          Verbena.succeed("rds-ping -c 1 -I 127.0.0.3" + PORT + "127.0.0.1" + tls)
              .contains("1 answered"));
      Verbena.succeed(active + tls);
      server.expect(0);
    }
    Verbena.refuse(PASSIVE + "--transport tcp" + tls, 2, "plain RDS over TCP");
    Verbena.refuse(PASSIVE + "--device roce" + tls, 1, "has no TLS");
  }

  @ParameterizedTest
  @CsvSource({"0.5, 500000", "10msec, 10000", "10ms, 10000", "50usec, 50", "1e3us, 1000"})
  void anIntervalTakesRdsToolsUnits(String text, long micros) {
    assertEquals(micros * 1000, new Interval().convert(text).toNanos());
  }

  @Test
  void mistakesAreExplained() throws Exception {
    Verbena.refuse("rds-ping --timeout 3" + PORT + "127.0.0.77", 1, "listens");
    Verbena.refuse(
        "rds-sample -s 127.0.0.1 --transport tcp --rdma" + PORT.stripTrailing(),
        1,
        "carries no RDMA");
    Verbena.refuse("rds-stress -s 127.0.0.1 -q 2", 2, "63 bytes");
  }

  private static String active(Verbena passive) throws InterruptedException {
    return "rds-stress -s 127.0.0.1 -p " + passive.awaitPort() + PORT;
  }

  private static Verbena start(String line) throws Exception {
    Verbena server = Verbena.start(line);
    server.awaitPort();
    return server;
  }
}
