package dev.verbena.ibverbs.memory;

import static dev.verbena.ibverbs.binding.Constants.MADV_HUGEPAGE;
import static dev.verbena.ibverbs.binding.Constants.MAP_ANONYMOUS;
import static dev.verbena.ibverbs.binding.Constants.MAP_HUGETLB;
import static dev.verbena.ibverbs.binding.Constants.MAP_HUGE_SHIFT;
import static dev.verbena.ibverbs.binding.Constants.MAP_PRIVATE;
import static dev.verbena.ibverbs.binding.Constants.PROT_READ;
import static dev.verbena.ibverbs.binding.Constants.PROT_WRITE;

import dev.verbena.ibverbs.binding.Call;
import dev.verbena.linux.Errno;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Maps whole pages for a region, so that nothing else is pinned with them. */
final class Pages {
  static final int SIZE = Call.GETPAGESIZE.number();

  private static final int HUGE_SHIFT = 21;
  private static final long HUGE_SIZE = 1L << HUGE_SHIFT;

  private Pages() {}

  /** Returns zeroed memory that is unmapped when the arena closes. */
  static MemorySegment map(long size, Arena arena) {
    return owned(Errno.check(mmap(size, 0), "allocate " + size + " bytes"), size, arena);
  }

  /** As {@link #map}, from the host's pool of huge pages, or else from transparent ones. */
  static MemorySegment mapHuge(long size, Arena arena) {
    if (size > Long.MAX_VALUE - 2 * HUGE_SIZE) {
      return map(size, arena);
    }
    long whole = Math.ceilDiv(size, HUGE_SIZE) * HUGE_SIZE;
    long pooled = mmap(whole, MAP_HUGETLB | HUGE_SHIFT << MAP_HUGE_SHIFT);
    if (pooled > 0) {
      return owned(pooled, whole, arena).asSlice(0, size);
    }
    MemorySegment padded = map(whole + HUGE_SIZE, arena);
    MemorySegment aligned = padded.asSlice(-padded.address() & (HUGE_SIZE - 1), size);
    // It fails only where the kernel has none, and ordinary pages serve there.
    Call.MADVISE.attempt(aligned.address(), whole, MADV_HUGEPAGE);
    return aligned;
  }

  private static long mmap(long size, int flags) {
    return Call.MMAP.pointer(
        0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  }

  private static MemorySegment owned(long address, long size, Arena arena) {
    return MemorySegment.ofAddress(address)
        .reinterpret(size, arena, _ -> Call.MUNMAP.attempt(address, size));
  }
}
