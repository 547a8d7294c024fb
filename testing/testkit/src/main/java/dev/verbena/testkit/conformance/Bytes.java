package dev.verbena.testkit.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Test data that both ends can make from a seed. */
final class Bytes {
  private Bytes() {}

  /** Returns random bytes. A shorter pattern is the start of a longer one with the same seed. */
  static MemorySegment pattern(long seed, long length) {
    return MemorySegment.ofArray(array(seed, length));
  }

  static byte[] array(long seed, long length) {
    byte[] bytes = new byte[Math.toIntExact(length)];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  static void fill(MemorySegment memory, long seed) {
    memory.copyFrom(pattern(seed, memory.byteSize()));
  }

  static void assertPattern(long seed, MemorySegment actual) {
    assertBytes(pattern(seed, actual.byteSize()), actual);
  }

  static void assertZero(MemorySegment actual) {
    assertBytes(MemorySegment.ofArray(new byte[Math.toIntExact(actual.byteSize())]), actual);
  }

  /** Checks that a range holds a pattern, and that everything around it is still zero. */
  static void assertOnly(long seed, MemorySegment actual, long offset, long length) {
    MemorySegment expected = MemorySegment.ofArray(new byte[Math.toIntExact(actual.byteSize())]);
    fill(expected.asSlice(offset, length), seed);
    assertBytes(expected, actual);
  }

  static void assertBytes(MemorySegment expected, MemorySegment actual) {
    assertEquals(
        -1, expected.mismatch(actual), () -> "the first wrong byte of " + expected.byteSize());
  }

  /** Checks private data, which cards may pad with zeros. */
  static void assertPadded(byte[] expected, byte[] actual) {
    assertArrayEquals(Arrays.copyOf(expected, Math.max(expected.length, actual.length)), actual);
  }
}
