package dev.verbena.interop.ibverbs;

import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import dev.verbena.interop.lab.Suite;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs the tests that need a card in the guest, and accepts only the skips that it names. */
class CardInteropTest {
  private static final String BOTH_SKIP =
      "verbena.conformance.only|cannot pass this|lacks SERVICE_IDS|would pin all 5 GiB|too slow to move 4 GiB";

  @Test
  void theConformanceSuitePassesOnSoftRoce() throws Exception {
    Lab.use(SoftDevice.RXE);
    Suite.assertPassed(
        170, BOTH_SKIP, Suite.run(SoftRoceConformance.class, CardInteropTest::inGuest));
  }

  @Test
  void theConformanceSuitePassesOnSoftIwarp() throws Exception {
    Lab.use(SoftDevice.SIW);
    Suite.assertPassed(
        120,
        BOTH_SKIP
            + "|lacks (ATOMICS|IMMEDIATE_DATA|WINDOWS|ZERO_BASED_ADDRESSING)"
            + "|lacks (RECEIVER_NOT_READY_RETRY|DATAGRAMS|MULTICAST)"
            + "|needs the connecting end to send first|Sends complete before the peer has them",
        Suite.run(SoftIwarpConformance.class, CardInteropTest::inGuest));
  }

  @Test
  void aSecondCardIsFoundByAddressAndItsChangesArriveAsEvents() throws Exception {
    Lab.use(SoftDevice.RXE);
    try {
      Suite.assertPassed(5, "(?!)", Suite.run(SecondCardChecks.class, Lab::guest));
    } finally {
      // The kernel would remove the card some time after its link.
      Lab.guestShell("rdma link del rxe2; ip link del spare; ip link del fickle").finish();
    }
  }

  /** A second emulated JVM triples a test's time, so only those that end a process get one. */
  private static Program inGuest(String... command) {
    return Lab.guest(
        Lab.join(
            List.of(
                "env", "JDK_JAVA_OPTIONS=-Dverbena.conformance.only=one.process|^Disconnecting"),
            command));
  }
}
