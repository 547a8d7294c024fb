package dev.verbena.interop.ibverbs;

import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Suite;
import org.junit.jupiter.api.Test;

/** Runs the tests that need a card in the guest, and accepts only the skips that it names. */
class CardInteropTest {
  private static final String BOTH_SKIP =
      "cannot pass this|lacks SERVICE_IDS|would pin all 5 GiB|too slow to move 4 GiB";

  @Test
  void theConformanceSuitePassesOnSoftRoce() throws Exception {
    Lab.use(SoftDevice.RXE);
    Suite.assertPassed(300, BOTH_SKIP, Suite.run(SoftRoceConformance.class, Lab::guest));
  }

  @Test
  void theConformanceSuitePassesOnSoftIwarp() throws Exception {
    Lab.use(SoftDevice.SIW);
    Suite.assertPassed(
        200,
        BOTH_SKIP
            + "|lacks (ATOMICS|IMMEDIATE_DATA|WINDOWS|ZERO_BASED_ADDRESSING)"
            + "|lacks (RECEIVER_NOT_READY_RETRY|DATAGRAMS|MULTICAST)"
            + "|needs the connecting end to send first|Sends complete before the peer has them",
        Suite.run(SoftIwarpConformance.class, Lab::guest));
  }

  @Test
  void aSecondCardIsFoundByAddressAndItsChangesArriveAsEvents() throws Exception {
    Lab.use(SoftDevice.RXE);
    try {
      Suite.assertPassed(5, "(?!)", Suite.run(SecondCardChecks.class, Lab::guest));
    } finally {
      Lab.guest("ip", "link", "del", "spare").finish();
    }
  }
}
