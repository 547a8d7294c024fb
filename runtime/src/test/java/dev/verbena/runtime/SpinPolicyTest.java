package dev.verbena.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class SpinPolicyTest {
  private boolean busyHost;
  private final SpinPolicy spin =
      new SpinPolicy(
          1000,
          new HostLoad() {
            @Override
            boolean limitsSpins(long nowNs) {
              return busyHost;
            }
          });

  @Test
  void spinsThatFindNothingBecomeRare() {
    List<Integer> spun = IntStream.range(0, 700).filter(_ -> spinsInVain()).boxed().toList();
    assertEquals(List.of(0, 2, 7, 24, 89, 346, 603), spun);
  }

  @Test
  void eachSpinThatPaysEarnsOneMiss() {
    assertEquals(101, missesAfter100Pay());
  }

  @Test
  void onABusyHostAFewMissesUseUpWhatWasEarned() {
    busyHost = true;
    assertEquals(14, missesAfter100Pay());
  }

  @Test
  void onABusyHostPollsThatAreSystemCallsAreNotSpunOn() {
    spin.begin(Poller.FOREVER, true);
    assertTrue(spin.again());
    busyHost = true;
    spin.begin(Poller.FOREVER, true);
    assertFalse(spin.again());
  }

  private long missesAfter100Pay() {
    for (int i = 0; i < 100; i++) {
      spin.begin(Poller.FOREVER);
      assertTrue(spin.again() && spin.paid());
    }
    return IntStream.range(0, 200).takeWhile(_ -> spinsInVain()).count();
  }

  private boolean spinsInVain() {
    boolean spun = false;
    for (spin.begin(Poller.FOREVER); spin.again(); ) {
      spun = true;
    }
    return spun;
  }
}
