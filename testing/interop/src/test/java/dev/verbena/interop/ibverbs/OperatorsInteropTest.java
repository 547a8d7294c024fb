package dev.verbena.interop.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.interop.lab.Capture;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import dev.verbena.interop.lab.Suite;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The features for operators of cards, on Soft-RoCE. */
class OperatorsInteropTest {
  static final String SECOND = "10.80.0.1";

  @Test
  void aQueuePairAddressConnectsToIbvRcPingpong() throws Exception {
    Lab.use(SoftDevice.RXE);
    // It needs the index of the IPv4 GID.
    String gid =
        "$(basename $(grep -l ':ffff:' /sys/class/infiniband/rxe0/ports/1/gids/* 2>/dev/null | head -1))";
    try (Program server =
        Lab.guestShell(
            "exec ibv_rc_pingpong -d rxe0 -c -p 18515 -g %s -s %d -n %d"
                .formatted(gid, PingpongPeer.SIZE, PingpongPeer.ROUNDS))) {
      Lab.guestShell("until ss -ltn | grep -q :18515; do sleep 0.2; done").finish();
      Lab.guest(Lab.java(PingpongPeer.class.getName(), "18515")).finish();
      String report = server.finish();
      assertTrue(
          report.contains(PingpongPeer.ROUNDS + " iters in") && !report.contains("invalid data"),
          report);
    }
  }

  @Test
  void theProcessWideTrafficClassIsOnTheWire() throws Exception {
    Lab.use(SoftDevice.RXE);
    try (Capture capture = new Capture("br0", "udp port 4791");
        Program server = Lab.verbenaHere("rping --device roce -s -a " + Lab.HOST + " -C 3")) {
      server.awaitOutput("listening");
      Lab.guest(
              Lab.join(
                  List.of(
                      "env",
                      "JDK_JAVA_OPTIONS=-Dverbena.trafficClass=104 -Dverbena.ackTimeoutMs=1000"),
                  Lab.verbena(
                      "rping", "--device", "ibverbs", "-c", "-a", Lab.HOST, "-C", "3", "-V")))
          .finish();
      // The opcodes below 32 are those of reliable connections.
      String marks =
          capture.decode(
              "-Y",
              "ip.src == " + Lab.GUEST + " && infiniband.bth.opcode < 32",
              "-T",
              "fields",
              "-e",
              "ip.dsfield.dscp");
      assertEquals(
          List.of("26"),
          marks.lines().filter(line -> line.matches("\\d+")).distinct().toList(),
          marks);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anIdleConnectionSurvivesItsProbes(SoftDevice device) throws Exception {
    Lab.use(device);
    Suite.assertPassed(1, "(?!)", Suite.run(ProbeChecks.class, Lab::guest));
  }

  @Test
  void regionsVectorsTimeoutsAndASecondCardWork() throws Exception {
    Lab.use(SoftDevice.RXE);
    try {
      Lab.guestShell(
              "ip link add second type dummy && ip link set second up && ip addr add "
                  + SECOND
                  + "/24 dev second && rdma link add rxe1 type rxe netdev second")
          .finish();
      Suite.assertPassed(4, "(?!)", Suite.run(OperatorChecks.class, Lab::guest));
    } finally {
      Lab.guestShell("rdma link del rxe1; ip link del second").finish();
    }
  }
}
