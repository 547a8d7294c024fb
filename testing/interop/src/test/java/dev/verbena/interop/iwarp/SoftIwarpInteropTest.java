package dev.verbena.interop.iwarp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.verbena.interop.lab.Capture;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Rping;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The iwarp device against the kernel's Soft-iWARP. */
class SoftIwarpInteropTest {
  @ParameterizedTest
  @ValueSource(strings = {"off", "on"})
  void rpingWorksInBothRolesAndWiresharkReadsIt(String crc) throws Exception {
    Lab.use(SoftDevice.SIW);
    try (Capture capture = new Capture("br0", "tcp and not port 7000")) {
      List<String> withClass = List.of("env", "JDK_JAVA_OPTIONS=-Dverbena.trafficClass=106");
      Rping rping =
          new Rping(
              command -> Lab.host(Lab.join(withClass, command)),
              "--device iwarp --set crc=" + crc,
              10);
      rping.verbenaPingsLinux(Lab.GUEST);
      rping.linuxPingsVerbena(Lab.HOST);
      Capture.assertShows(
          capture.decode(),
          "MPA Request Frame",
          "MPA Reply Frame",
          "Send",
          "Read Request",
          "Read Response",
          "Write");
      String details = capture.decode("-O", "iwarp_mpa", "-Y", "iwarp_mpa");
      assertEquals(crc.equals("on"), details.contains("Good CRC32"));
      assertFalse(details.contains("Bad CRC32"));
      String ours = "iwarp_mpa && ip.src == " + Lab.HOST;
      String classes = capture.decode("-Y", ours, "-T", "fields", "-e", "ip.dsfield.dscp");
      assertEquals(
          List.of("26"), classes.lines().filter(line -> line.matches("\\d+")).distinct().toList());
    }
  }
}
