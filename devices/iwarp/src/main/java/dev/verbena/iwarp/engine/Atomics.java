package dev.verbena.iwarp.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.soft.SoftRegion;
import java.lang.foreign.MemorySegment;

/** Runs the atomics of RFC 7306, 5.1, whose masks a foreign peer may use. */
final class Atomics {
  private Atomics() {}

  /** Runs the request at {@code body}, which it spoils, and returns the value found. */
  static long run(SoftRegion region, long offset, MemorySegment bytes, long body) {
    int kind = bytes.get(StagingBuffer.INT, body + Rdmap.ATOMIC_KIND) & 0xf;
    long operand = bytes.get(StagingBuffer.LONG, body + Rdmap.ATOMIC_OPERAND);
    long mask = bytes.get(StagingBuffer.LONG, body + Rdmap.ATOMIC_OPERAND_MASK);
    long expected = bytes.get(StagingBuffer.LONG, body + Rdmap.ATOMIC_EXPECTED);
    long expectedMask = bytes.get(StagingBuffer.LONG, body + Rdmap.ATOMIC_EXPECTED_MASK);
    boolean swap = kind == Rdmap.COMPARE_AND_SWAP;
    if (!swap && kind != Rdmap.FETCH_AND_ADD) {
      throw Fault.refusing(Terminate.OPCODE);
    } else if (!region.isAligned(offset)) {
      throw Fault.refusing(Terminate.INVALID_REQUEST);
    } else if (swap ? (mask & expectedMask) == -1 : mask == 0) {
      return plain(region, offset, swap, expected, operand, bytes, body);
    }
    for (long guess = 0; ; ) {
      long update;
      if (!swap) {
        // Each bit of the mask is the top of a field, out of which nothing is carried.
        update = ((guess & ~mask) + (operand & ~mask)) ^ ((guess ^ operand) & mask);
      } else if (((guess ^ expected) & expectedMask) == 0) {
        update = (guess & ~mask) | (operand & mask);
      } else {
        update = guess;
      }
      long found = plain(region, offset, true, guess, update, bytes, body);
      if (found == guess) {
        return found;
      }
      guess = found;
    }
  }

  private static long plain(
      SoftRegion region,
      long offset,
      boolean swap,
      long expected,
      long operand,
      MemorySegment scratch,
      long at) {
    if (!region.atomic(offset, swap, expected, operand, scratch, at)) {
      throw Fault.refusing(Terminate.SOURCE_KEY);
    }
    return scratch.get(JAVA_LONG_UNALIGNED, at);
  }
}
