package dev.verbena.cli.datagram;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbena.cli.Verbena;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class UdaddyTest {
  private static final String UDADDY = "udaddy --set port=23102 --timeout 60 ";

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "::1"})
  void aServerAnswersEachOfAClientsEndpoints(String address) throws Exception {
    String line = UDADDY + "-c 2 -C 100 -S 1000 ";
    try (Verbena server = Verbena.start(line + "-b " + address)) {
      server.await("listening");
      String totals = "sent 200, received 200 of 200 messages, all verified\n";
      assertEquals(totals, Verbena.succeed(line + "-s " + address));
      assertEquals(totals, server.expect(0).out());
    }
  }

  @Test
  void aClientWithNoServerIsRefused() throws Exception {
    Verbena.refuse(UDADDY + "-s 127.0.0.2", 1, "Nobody advertises");
  }

  @Test
  void aDeviceWithNoDatagramsSaysSo() throws Exception {
    Verbena.refuse("udaddy --device shm -b 127.0.0.1", 1, "does not support datagrams");
  }
}
