package dev.verbena.soft;

/** Sizing for arrays that are indexed with a mask. */
public final class Rings {
  private Rings() {}

  /** Returns the least power of two that holds {@code entries}. */
  public static int sizeFor(int entries) {
    return entries <= 1 ? 1 : Integer.highestOneBit(entries - 1) << 1;
  }
}
