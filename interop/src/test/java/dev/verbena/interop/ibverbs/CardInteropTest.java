package dev.verbena.interop.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.TestRun.Result;
import dev.verbena.interop.lab.TestRun.Verdict;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs the tests that need a card in the guest, and accepts only the skips that it names. */
class CardInteropTest {
  private static final String BOTH_SKIP =
      "cannot pass this|lacks SERVICE_IDS|would pin all 5 GiB|too slow to move 4 GiB";

  @Test
  void theConformanceSuitePassesOnSoftRoce() throws Exception {
    Lab.use(SoftDevice.RXE);
    assertPassed(300, BOTH_SKIP, GuestSuite.run(SoftRoceConformance.class));
  }

  @Test
  void theConformanceSuitePassesOnSoftIwarp() throws Exception {
    Lab.use(SoftDevice.SIW);
    assertPassed(
        200,
        BOTH_SKIP
            + "|lacks (ATOMICS|IMMEDIATE_DATA|WINDOWS|ZERO_BASED_ADDRESSING)"
            + "|lacks (RECEIVER_NOT_READY_RETRY|DATAGRAMS|MULTICAST)"
            + "|needs the connecting end to send first|Sends complete before the peer has them",
        GuestSuite.run(SoftIwarpConformance.class));
  }

  @Test
  void aSecondCardIsFoundByAddressAndItsChangesArriveAsEvents() throws Exception {
    Lab.use(SoftDevice.RXE);
    try {
      assertPassed(5, "(?!)", GuestSuite.run(SecondCardChecks.class));
    } finally {
      Lab.guest("ip", "link", "del", "spare").finish();
    }
  }

  private static void assertPassed(int least, String excuses, List<Result> results) {
    List<Result> others =
        results.stream().filter(each -> each.verdict() != Verdict.PASSED).toList();
    assertEquals(
        List.of(),
        others.stream()
            .filter(
                each ->
                    each.verdict() == Verdict.FAILED
                        || !each.reason().matches(".*(" + excuses + ").*"))
            .toList());
    int passed = results.size() - others.size();
    assertTrue(passed >= least, () -> "Only " + passed + " tests passed");
  }
}
