package dev.verbena.interop.sdp;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbena.interop.lab.Capture;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** No other SDP is alive, so Wireshark's dissector is the judge of the wire. */
class SdpInteropTest {
  @Test
  void wiresharkDecodesAnEchoOverRoce() throws Exception {
    try (Capture capture = new Capture("lo", "udp port 4791");
        Program server = Lab.verbenaHere("echo -S 10.77.0.2 --device roce")) {
      server.awaitOutput("listening");
      assertEchoes(Lab::host, "10.77.0.2 --device roce");
      // The dissector takes a credit update, which is Data with no payload, for malformed.
      Capture.assertShows(
          capture.decode(
              "-Y",
              "infiniband_sdp && !(infiniband_sdp.bsdh.mid == 0xff && infiniband_sdp.bsdh.len == 16)"),
          "(SDP Hello)",
          "(SDP HelloAck)",
          "(SDP Data)",
          "(SDP DisConn)");
    }
  }

  @Test
  void theEchoPairRunsOnACard() throws Exception {
    Lab.use(SoftDevice.RXE);
    try (Program server = Lab.guest(Lab.verbena("echo", "-S", Lab.GUEST, "--device", "ibverbs"))) {
      server.awaitOutput("listening");
      assertEchoes(Lab::guest, Lab.GUEST + " --device ibverbs");
      assertEchoes(Lab::host, Lab.GUEST + " --device roce");
    }
  }

  private static void assertEchoes(Function<String[], Program> where, String target)
      throws InterruptedException {
    String output =
        where
            .apply(
                Lab.join(
                    List.of("sh", "-c", "seq 500 | \"$@\"", "sh"),
                    Lab.verbena(("echo -c " + target).split(" "))))
            .finish();
    assertEquals(
        IntStream.rangeClosed(1, 500).mapToObj(Integer::toString).toList(),
        output.lines().toList());
  }
}
