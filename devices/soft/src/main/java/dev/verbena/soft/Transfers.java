package dev.verbena.soft;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.core.spi.Pieces;
import dev.verbena.core.spi.SendRequest;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Moves bytes between a request's pieces and flat memory. {@code position} counts from the start of
 * the request's data. False means that a region's memory is gone.
 */
public final class Transfers {
  private static final VarHandle WORD = JAVA_LONG.varHandle();

  private Transfers() {}

  /** Copies out of a send's or a write's data. */
  public static boolean gather(
      SendRequest request, long position, MemorySegment to, long offset, long length) {
    if (request.has(SendRequest.INLINE)) {
      copy(request.inlineMemory(), request.inlineOffset() + position, to, offset, length);
      return true;
    }
    Pieces pieces = request.pieces();
    if (pieces.count() == 1) {
      return region(pieces, 0).read(pieces.offset(0) + position, to, offset, length);
    }
    return walk(pieces, position, to, offset, length, false);
  }

  /** Copies out {@code count} whole messages of a burst, which begin with {@code first}. */
  public static boolean gatherStrided(
      SendRequest first, long stride, MemorySegment to, long offset, int toStride, int count) {
    long length = first.length();
    if (first.has(SendRequest.INLINE)) {
      copyStrided(
          first.inlineMemory(), first.inlineOffset(), stride, to, offset, toStride, length, count);
      return true;
    }
    Pieces pieces = first.pieces();
    return pieces.count() == 0
        || region(pieces, 0)
            .readStrided(pieces.offset(0), stride, to, offset, toStride, length, count);
  }

  /** Copies into the data of a receive, a read or an atomic. */
  public static boolean scatter(
      MemorySegment from, long offset, Pieces pieces, long position, long length) {
    if (pieces.count() == 1) {
      return region(pieces, 0).write(pieces.offset(0) + position, from, offset, length);
    }
    return walk(pieces, position, from, offset, length, true);
  }

  /** Returns whether every piece's region is still open. */
  public static boolean isOpen(Pieces pieces) {
    for (int i = 0; i < pieces.count(); i++) {
      if (pieces.region(i).isClosed()) {
        return false;
      }
    }
    return true;
  }

  public static SoftRegion region(Pieces pieces, int index) {
    return (SoftRegion) pieces.region(index);
  }

  /** Runs a compare-and-swap or a fetch-and-add, and returns the value found. */
  public static long atomic(
      MemorySegment memory, long offset, boolean swap, long expected, long operand) {
    return swap
        ? (long) WORD.compareAndExchange(memory, offset, expected, operand)
        : (long) WORD.getAndAdd(memory, offset, operand);
  }

  /** Copies bytes. One word moves as one store, so a thread that spins on it never sees half. */
  public static void copy(
      MemorySegment from, long at, MemorySegment to, long toOffset, long length) {
    if (length == Long.BYTES) {
      to.set(JAVA_LONG_UNALIGNED, toOffset, from.get(JAVA_LONG_UNALIGNED, at));
    } else {
      MemorySegment.copy(from, at, to, toOffset, length);
    }
  }

  static void copyStrided(
      MemorySegment from,
      long at,
      long stride,
      MemorySegment to,
      long toOffset,
      int toStride,
      long length,
      int count) {
    for (int i = 0; i < count; i++) {
      copy(from, at + i * stride, to, toOffset + (long) i * toStride, length);
    }
  }

  private static boolean walk(
      Pieces pieces, long position, MemorySegment flat, long offset, long length, boolean inward) {
    long skip = position;
    long done = 0;
    for (int i = 0; done < length; i++) {
      long size = pieces.length(i);
      if (skip >= size) {
        skip -= size;
        continue;
      }
      long count = Math.min(size - skip, length - done);
      long at = pieces.offset(i) + skip;
      SoftRegion region = region(pieces, i);
      if (!(inward
          ? region.write(at, flat, offset + done, count)
          : region.read(at, flat, offset + done, count))) {
        return false;
      }
      skip = 0;
      done += count;
    }
    return true;
  }
}
