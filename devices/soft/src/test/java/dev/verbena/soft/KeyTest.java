package dev.verbena.soft;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

final class KeyTest {
  @Test
  void aRangeFitsOnlyIfAllOfItIsInside() {
    assertTrue(Key.fits(0, 0, 0));
    assertTrue(Key.fits(8, 2, 10));
    assertTrue(Key.fits(10, 0, 10));
    assertFalse(Key.fits(8, 3, 10));
    assertFalse(Key.fits(11, 0, 10));
  }

  @Test
  void noNegativeNumberOrOverflowMakesARangeFit() {
    assertFalse(Key.fits(-1, 1, 10));
    assertFalse(Key.fits(1, -1, 10));
    assertFalse(Key.fits(Long.MAX_VALUE, 2, 10));
    assertFalse(Key.fits(2, Long.MAX_VALUE, 10));
    assertFalse(Key.fits(Long.MIN_VALUE, Long.MIN_VALUE, 10));
  }
}
