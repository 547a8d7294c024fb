package dev.verbena.interop.roce;

import dev.verbena.interop.lab.Capture;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Rping;
import dev.verbena.interop.lab.Suite;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The roce device's reliable connections, against the kernel's Soft-RoCE. */
class ConnectionsInteropTest {
  @BeforeAll
  static void useSoftRoce() throws InterruptedException {
    Lab.use(SoftDevice.RXE);
  }

  @ParameterizedTest
  @CsvSource({Lab.HOST + "," + Lab.GUEST, "fd77::1, fd77::11"})
  void rpingWorksInBothRolesAndWiresharkReadsIt(String host, String guest) throws Exception {
    // The guest's side of the bridge shows packets as a wire has them, cut to size.
    try (Capture capture = new Capture("tap1", "udp port 4791")) {
      Rping rping = new Rping(Lab::host, "--device roce", 10);
      rping.verbenaPingsLinux(guest);
      rping.linuxPingsVerbena(host);
      Capture.assertShows(
          capture.decode(),
          "ConnectRequest",
          "ConnectReply",
          "ReadyToUse",
          "DisconnectRequest",
          "RC Send Only",
          "RDMA Read Response First",
          "RDMA Write Last",
          "RC Acknowledge");
    }
  }

  @Test
  void rpingWorksWithTwoPercentLostEachWay() throws Exception {
    Lab.guestShell("tc qdisc add dev eth0 root netem loss 2%").finish();
    try {
      Rping rping = new Rping(Lab::host, "--device roce --set loss=0.02", 40);
      rping.verbenaPingsLinux(Lab.GUEST);
      rping.linuxPingsVerbena(Lab.HOST);
    } finally {
      Lab.guestShell("tc qdisc del dev eth0 root").finish();
    }
  }

  /** Linux sends in the class that the request names, so its netem can mark what it sends. */
  @Test
  void packetsCarryTheTrafficClassAndAMarkIsAnsweredWithACnp() throws Exception {
    Lab.guestShell("tc qdisc add dev eth0 root netem loss 20% ecn").finish();
    try (Capture capture = new Capture("tap1", "udp port 4791")) {
      List<String> withClass = List.of("env", "JDK_JAVA_OPTIONS=-Dverbena.trafficClass=106");
      new Rping(command -> Lab.host(Lab.join(withClass, command)), "--device roce", 10)
          .verbenaPingsLinux(Lab.GUEST);
      String fields =
          "-T fields -E separator=, -e ip.src -e ip.dsfield.dscp -e ip.dsfield.ecn"
              + " -e infiniband.bth.opcode -e infiniband.bth.psn -e infiniband.reserved"
              + " -e udp.length";
      String packets = capture.decode(fields.split(" "));
      Capture.assertShows(
          packets,
          // A send with DSCP 26 and ECT(0), a marked packet, and a CNP with BECN set.
          Lab.HOST + ",26,2,4,",
          Lab.GUEST + ",26,3,",
          Lab.HOST + ",26,2,129,0,40,40");
    } finally {
      Lab.guestShell("tc qdisc del dev eth0 root").finish();
    }
  }

  @Test
  void theConformanceSuitePassesWithSoftRoceAtTheFarEnd() throws Exception {
    Suite.assertPassed(
        120,
        MixedConformance.EXCUSES,
        Suite.run(
            MixedConformance.class,
            command ->
                Lab.host(
                    Lab.join(
                        List.of(
                            "env",
                            "JDK_JAVA_OPTIONS=-Dverbena.conformance.only=two.processes '-Dverbena.conformance.launcher="
                                + Lab.script()
                                + " pipe'"),
                        command))));
  }
}
