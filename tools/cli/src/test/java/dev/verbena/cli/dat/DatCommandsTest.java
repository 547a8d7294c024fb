package dev.verbena.cli.dat;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import dev.verbena.harness.PemIdentity;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class DatCommandsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"shm, 1.2, 2.0", "iwarp, 2.0, 1.2", "roce, 2.0, 2.0"})
  void dtestPassesBetweenVersions(String device, String serving, String calling) throws Exception {
    String line = "dtest -b 100k -B 25 --device " + device + " --api ";
    try (Verbena server = Verbena.start(line + serving + " --port 0")) {
      assertTrue(
          Verbena.succeed(line + calling + " -h 127.0.0.1 --port " + server.awaitPort())
              .endsWith("dtest: PASSED\n"));
      assertTrue(
          server.expect(0).out().contains("(u" + serving + ", " + device + ")"), server::toString);
    }
  }

  @Test
  void aStrayIdleConnectionDoesNotKeepTheClientOut() throws Exception {
    try (Verbena server = Verbena.start("dtest --port 0");
        Socket _ = new Socket(InetAddress.getLoopbackAddress(), server.awaitPort())) {
      assertTrue(
          Verbena.succeed("dtest -h 127.0.0.1 --port " + server.awaitPort()).endsWith("PASSED\n"));
      server.expect(0);
    }
  }

  @Test
  void dtestxShowsEveryValue() throws Exception {
    try (Verbena server = Verbena.start("dtestx --port 0")) {
      String client = Verbena.succeed("dtestx -h 127.0.0.1 --port " + server.awaitPort());
      assertEquals(
          List.of("0x1111", "0x12345", "0x54321", "0x20", "0x300", "PASSED"), lastWords(client));
      assertEquals(
          List.of("0x7777", "0x54321", "0x98765", "0x200", "0x30", "PASSED"),
          lastWords(server.expect(0).out()));
    }
  }

  @Test
  void withTlsOnlyATrustedClientIsServed() throws Exception {
    PemIdentity own = PemIdentity.create(folder, "own");
    String tls = own.flagsTrusting(own);
    try (Verbena server = Verbena.start("dtestx -b 4k --port 0" + tls)) {
      String client = "dtestx -b 4k -h 127.0.0.1 --port " + server.awaitPort();
      Verbena.refuse(client + " --device iwarp", 1, "takes only TLS");
      Verbena.refuse(client + " --tls-ca " + own.certificate(), 1, "certificate");
      Verbena.refuse(client + " --device shm" + tls, 1, "has no TLS");
      assertTrue(Verbena.succeed(client + tls).matches("(?s).*iwarp.*PASSED\n"));
      server.expect(0);
    }
  }

  @Test
  void endsThatDisagreeBothFail() throws Exception {
    try (Verbena server = Verbena.start("dtest -b 1k --port 0")) {
      Verbena.refuse("dtest -b 2k -h 127.0.0.1 --port " + server.awaitPort(), 1, "");
      assertFalse(server.expect(1).out().contains("PASSED"));
    }
  }

  @Test
  void providersListsGoodEntriesAndNamesBadLines() throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("dat.conf"),
            """
        here u1.2 threadsafe default libdaplcma.so.1 dapl.1.2 "127.0.0.1 0" ""
        broken u2.0
        away u2.0 nonthreadsafe nondefault libdaplofa.so.2 dapl.2.0 "ib9 0" ""
        """);
    try (Verbena run = Verbena.start("dat providers --json --conf " + file)) {
      List<String> lines = run.expect(1).out().lines().toList();
      assertTrue(
          lines.get(0).matches(".*\"api_version\":\"1.2\".*\"thread_safe\":true.*\"opens\":true.*"),
          run::toString);
      assertTrue(lines.get(1).matches(".*\"away\".*\"opens\":false.*'ib9'.*"), run::toString);
      assertTrue(run.err().contains("line 2: "), run::toString);
    }
    Verbena.refuse("dtest -P other --conf " + file, 1, "Name one of here, away");
    Verbena.refuse("dat providers --conf " + folder.resolve("none"), 1, "no such file");
  }

  private static List<String> lastWords(String output) {
    return output.lines().skip(1).map(line -> line.substring(line.lastIndexOf(' ') + 1)).toList();
  }
}
