package dev.verbena.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.BitSet;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class SlotRingTest {
  @Test
  void aSlotIsNeverSplitAndAnEmptyRingStartsOver() {
    SlotRing ring = new SlotRing(4, 100, 1);
    assertEquals(0, ring.add(40));
    assertEquals(40, ring.add(40));
    assertEquals(SlotRing.FULL, ring.add(30));
    ring.releaseBefore(1);
    assertEquals(0, ring.add(30));
    assertEquals(10, ring.roomToExtend());
    assertEquals(30, ring.extend(10));
    assertEquals(SlotRing.FULL, ring.add(1));
    ring.releaseBefore(3);
    assertEquals(0, ring.add(100));
  }

  @Test
  void emptySlotsCountAsSlotsAndTakeNoBytes() {
    SlotRing ring = new SlotRing(3, 64, 8);
    assertEquals(0, ring.add(5));
    assertTrue(ring.add(0) >= 0);
    ring.releaseBefore(1);
    assertEquals(0, ring.add(64));
    assertTrue(ring.add(0) >= 0);
    assertEquals(SlotRing.FULL, ring.add(0));
    assertThrows(IllegalArgumentException.class, () -> ring.releaseBefore(5));
  }

  @Test
  void slotsInUseNeverOverlap() {
    SplittableRandom random = new SplittableRandom(Long.getLong("verbena.seed", 1));
    SlotRing ring = new SlotRing(7, 1000, 16);
    BitSet used = new BitSet();
    for (int step = 0; step < 50_000; step++) {
      int length = random.nextInt(4) == 0 ? 0 : random.nextInt(400);
      switch (random.nextInt(4)) {
        case 0 -> {
          long before = ring.released() + random.nextInt(ring.size() + 1);
          for (long slot = ring.released(); slot < before; slot++) {
            used.clear(ring.offset(slot), ring.offset(slot) + ring.length(slot));
          }
          ring.releaseBefore(before);
        }
        case 1 -> {
          int more = Math.min(length, ring.roomToExtend());
          take(used, ring.extend(more), more);
        }
        default -> {
          int offset = ring.add(length);
          if (offset == SlotRing.FULL) {
            assertTrue(ring.size() == 7 || !used.isEmpty(), "an empty ring refused");
          } else if (length > 0) {
            assertEquals(0, offset % 16);
            take(used, offset, length);
          }
        }
      }
    }
    assertTrue(ring.added() > 10_000);
  }

  private static void take(BitSet used, int offset, int length) {
    assertTrue(offset + length <= 1000 && used.get(offset, offset + length).isEmpty());
    used.set(offset, offset + length);
  }
}
