package dev.verbena.harness.cards;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Raw memory, and the few functions of the C library that the doubles call. */
final class Native {
  private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
  private static final MethodHandle TWO_WORDS =
      Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final Map<String, MemorySegment> FUNCTIONS = new ConcurrentHashMap<>();

  private Native() {}

  /** Returns zeroed memory that is never freed, so that a stale pointer is always recognised. */
  static long allocate(int size) {
    return Arena.global().allocate(size, 8).address();
  }

  static MemorySegment at(long address, long length) {
    return ALL.asSlice(address, length);
  }

  static byte[] read(long address, long length) {
    return at(address, length).toArray(JAVA_BYTE);
  }

  static void write(long address, byte[] bytes) {
    at(address, bytes.length).copyFrom(MemorySegment.ofArray(bytes));
  }

  /** Reads an unsigned little-endian number. */
  static long get(long address, int size) {
    return switch (size) {
      case 1 -> ALL.get(JAVA_BYTE, address) & 0xffL;
      case 2 -> ALL.get(JAVA_SHORT_UNALIGNED, address) & 0xffffL;
      case 4 -> ALL.get(JAVA_INT_UNALIGNED, address) & 0xffff_ffffL;
      default -> ALL.get(JAVA_LONG_UNALIGNED, address);
    };
  }

  static void set(long address, int size, long value) {
    switch (size) {
      case 1 -> ALL.set(JAVA_BYTE, address, (byte) value);
      case 2 -> ALL.set(JAVA_SHORT_UNALIGNED, address, (short) value);
      case 4 -> ALL.set(JAVA_INT_UNALIGNED, address, (int) value);
      default -> ALL.set(JAVA_LONG_UNALIGNED, address, value);
    }
  }

  static long call(String function, long first, long second) {
    MemorySegment address =
        FUNCTIONS.computeIfAbsent(function, Linker.nativeLinker().defaultLookup()::findOrThrow);
    try {
      return (long) TWO_WORDS.invokeExact(address, first, second);
    } catch (Throwable e) {
      throw new AssertionError(function, e);
    }
  }
}
