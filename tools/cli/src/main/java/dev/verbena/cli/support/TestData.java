package dev.verbena.cli.support;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** Bytes that depend on a seed and on their place, so stale or misplaced data never passes. */
public final class TestData {
  private static final ValueLayout.OfLong WORD = JAVA_LONG.withOrder(ByteOrder.LITTLE_ENDIAN);

  private TestData() {}

  /** Fills the memory, which must be aligned to 8 bytes. No byte is 0. */
  public static void fill(MemorySegment memory, long seed) {
    long whole = memory.byteSize() & -Long.BYTES;
    for (long at = 0; at < whole; at += Long.BYTES) {
      memory.set(WORD, at, word(seed, at));
    }
    for (long at = whole; at < memory.byteSize(); at++) {
      memory.set(JAVA_BYTE, at, single(seed, at));
    }
  }

  /** Returns whether the memory holds what {@link #fill} puts there. */
  public static boolean matches(MemorySegment memory, long seed) {
    long whole = memory.byteSize() & -Long.BYTES;
    long difference = 0;
    for (long at = 0; at < whole; at += Long.BYTES) {
      difference |= memory.get(WORD, at) ^ word(seed, at);
    }
    for (long at = whole; at < memory.byteSize(); at++) {
      difference |= memory.get(JAVA_BYTE, at) ^ single(seed, at);
    }
    return difference == 0;
  }

  private static byte single(long seed, long at) {
    return (byte) word(seed, at);
  }

  private static long word(long seed, long at) {
    long mixed = (seed * 0x2545_F491_4F6C_DD1DL + at) * 0x9E37_79B9_7F4A_7C15L;
    return (mixed ^ (mixed >>> 32)) | 0x0101_0101_0101_0101L;
  }
}
