package dev.verbena.cli.rping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class RpingTest {
  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp", "roce"})
  void bothEndsCountAndCheckThePings(String device) throws Exception {
    String both = " -a 127.0.0.1 -S 300 -v --device " + device;
    try (Verbena server = Verbena.start("rping -s -p 0" + both);
        Verbena client = Verbena.start("rping -c -V -C 7 -p " + server.awaitPort() + both)) {
      assertEquals(
          7, client.expect(0).out().lines().filter(line -> line.contains("rdma-ping-")).count());
      assertTrue(client.err().contains("7 pings, all verified"), client::toString);
      assertTrue(server.expect(0).err().contains("7 pings served"), server::toString);
    }
  }

  @Test
  void aClientWithNoCountStopsCleanlyWhenInterrupted() throws Exception {
    try (Verbena server = Verbena.start("rping -s -a 127.0.0.1 -p 0");
        Verbena client = Verbena.start("rping -c -v -a 127.0.0.1 -p " + server.awaitPort())) {
      client.await("rdma-ping-2");
      assertTrue(client.interrupt().expect(0).err().contains("all verified"), client::toString);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      rping -a 127.0.0.1            | 2 | -s
      rping -c -a 127.0.0.1 -S 5    | 2 | -S
      rping -c -a 127.0.0.1 -p 9    | 1 | 127.0.0.1:9
      """)
  void aMistakeIsNamed(String line, int exitCode, String words) throws Exception {
    Verbena.refuse(line, exitCode, words);
  }
}
