package dev.verbena.runtime;

import java.util.Arrays;
import java.util.function.Supplier;

/** Arrays of reused slots, in which entry n is at n modulo the length, a power of two. */
public final class Rings {
  private Rings() {}

  /** Returns the least power of two that holds {@code entries}. */
  public static int sizeFor(int entries) {
    return entries <= 1 ? 1 : Integer.highestOneBit(entries - 1) << 1;
  }

  /**
   * Doubles a ring that is full, keeping each entry's number. A ring that starts empty and grows
   * this way allocates only when it holds more than ever before, so an idle queue is small.
   *
   * @param oldest the number of the oldest entry
   */
  public static <T> T[] grow(T[] ring, long oldest, Supplier<T> newSlot) {
    T[] larger = Arrays.copyOf(ring, Math.max(1, 2 * ring.length));
    for (int i = 0; i < larger.length; i++) {
      int number = (int) oldest + i;
      larger[number & (larger.length - 1)] =
          i < ring.length ? ring[number & (ring.length - 1)] : newSlot.get();
    }
    return larger;
  }
}
