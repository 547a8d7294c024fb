package dev.verbena.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

final class HostLoadTest {
  private static final long MS = 1_000_000;

  private final HostLoad load = new HostLoad();
  private long nowNs = MS;

  @Test
  void aHostThatTakesEveryOtherSliceIsBusyUntilASecondAfterItStops() {
    assertTrue(busyShare(3, 3) > 0.9);
    assertFalse(load.isBusy(nowNs + 1000 * MS));
  }

  @Test
  void garbageCollectionsAreNoBusyHost() {
    assertEquals(0, busyShare(3, 50));
  }

  @Test
  void collectionsDoNotKeepAHostBusyOnceItHasBeen() {
    busyShare(3, 3);
    busyShare(3, 50);
    assertEquals(0, busyShare(3, 50));
  }

  /** Spins and loses the core in turn for 10 s, and returns the busy share of the spins' time. */
  private double busyShare(int lostMs, int spinMs) {
    int steps = 0;
    int busy = 0;
    for (long endNs = nowNs + 10_000 * MS; nowNs < endNs; ) {
      step(lostMs * MS);
      for (int i = 0; i < 10 * spinMs; i++, steps++) {
        step(MS / 10);
        busy += load.isBusy(nowNs) ? 1 : 0;
      }
    }
    return (double) busy / steps;
  }

  private void step(long lengthNs) {
    load.noteSpinStep(nowNs, nowNs + lengthNs);
    nowNs += lengthNs;
  }
}
