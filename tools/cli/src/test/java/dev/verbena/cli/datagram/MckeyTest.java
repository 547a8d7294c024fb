package dev.verbena.cli.datagram;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class MckeyTest {
  private static final String MCKEY = "mckey --set port=23101 -b 127.0.0.1 ";

  @Test
  void twoReceiversAtOneAddressEachGetAllThatOneSenderSends() throws Exception {
    String line = MCKEY + "-m 239.255.1.1 -C 500 -S 61";
    try (Verbena first = Verbena.start(line);
        Verbena second = Verbena.start(line + " -c 2")) {
      first.await("listening");
      second.await("listening");
      assertEquals("sent 500 of 500 messages\n", Verbena.succeed(line + " -s -o"));
      assertEquals("received 500 of 500 messages, all verified\n", first.expect(0).out());
      assertEquals("received 1000 of 1000 messages, all verified\n", second.expect(0).out());
    }
  }

  @Test
  void aReceiverThatTimesOutSaysHowManyItGotAndFails() throws Exception {
    try (Verbena receiver = Verbena.start(MCKEY + "-m 239.255.1.2 --timeout 0.1")) {
      assertEquals("received 0 of 10 messages\n", receiver.expect(1).out());
      assertTrue(receiver.err().contains("Timed out with 0 of 10"), receiver::toString);
    }
  }

  @Test
  void ctrlCPrintsTheTotals() throws Exception {
    try (Verbena receiver = Verbena.start(MCKEY + "-m 239.255.1.3")) {
      receiver.await("listening");
      assertEquals("received 0 of 10 messages\n", receiver.interrupt().expect(0).out());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "-m 127.0.0.1, 1, is a unicast address",
    "-m ff15::1, 1, one is IPv4 and the other IPv6",
    "-m 239.255.1.4 -S 2k --set mtu=1024, 1, larger than the MTU",
    "-m 239.255.1.4 -t 256, 2, -t must be"
  })
  void whatCannotWorkFailsWithTheReason(String flags, int code, String words) throws Exception {
    Verbena.refuse(MCKEY + flags, code, words);
  }
}
