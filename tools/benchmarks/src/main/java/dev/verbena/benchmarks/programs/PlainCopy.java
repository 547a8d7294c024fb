package dev.verbena.benchmarks.programs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Copies one page-aligned mebibyte to another, again and again. Its argument is the seconds. */
public final class PlainCopy {
  private static final long PAGE = 4096;

  private PlainCopy() {}

  /** Prints gigabytes a second. */
  public static void main(String[] arguments) throws Exception {
    MemorySegment from = Arena.global().allocate(Harness.LARGE, PAGE).fill((byte) 1);
    MemorySegment to = Arena.global().allocate(Harness.LARGE, PAGE);
    Harness.time(arguments, () -> to.copyFrom(from)).printBandwidth(1, Harness.LARGE);
  }
}
