package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Access;
import dev.verbena.core.RemoteRegion;
import dev.verbena.soft.Key;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The windows that an end has bound, listed in its send area so that the peer can use them with one
 * copy. Binding and closing one take no system call. A window that finds no free entry is served
 * through the ring. An {@link AliasRegion} is listed as a window is.
 *
 * <pre>
 *  0  the key, or 0 if the entry is free; written last and cleared first
 *  4  the slot of the region's grant, or -1 if the peer must not read it directly
 *  8  that grant's serial number
 * 12  1 if addresses start at zero
 * 16  where the window starts in the region
 * 24  its length
 * </pre>
 */
final class WindowTable {
  static final long NONE = -1;

  private static final int ENTRIES = 1024;
  private static final int ENTRY_BYTES = 32;
  private static final int PROBES = 8;
  static final int BYTES = ENTRIES * ENTRY_BYTES;

  private static final int SLOT = 4;
  private static final int SERIAL = 8;
  private static final int ZERO_BASED = 12;
  private static final int OFFSET = 16;
  private static final int LENGTH = 24;
  private static final VarHandle INT = JAVA_INT.varHandle();

  private final MemorySegment area;

  WindowTable(SendArea area) {
    this.area = area.memory;
  }

  /** Returns where a key's entry is, or {@link #NONE}. */
  long find(int key) {
    return key == 0 ? NONE : probe(key, key);
  }

  /** Lists a window, with the grant that the peer may read it through. */
  void add(Key window, @Nullable Grant grant) {
    RemoteRegion remote = window.remote();
    long start = window.region().memory().address() + window.offsetOf(remote.address());
    long entry = probe(remote.key(), 0);
    if (entry != NONE) {
      area.set(JAVA_INT, entry + SLOT, grant == null ? -1 : grant.slot());
      area.set(JAVA_INT, entry + SERIAL, grant == null ? 0 : grant.serial());
      area.set(JAVA_INT, entry + ZERO_BASED, window.allows(Access.ZERO_BASED) ? 1 : 0);
      area.set(JAVA_LONG, entry + OFFSET, grant == null ? 0 : start - grant.address());
      area.set(JAVA_LONG, entry + LENGTH, remote.size());
      INT.setRelease(area, entry, remote.key());
    }
  }

  void remove(int key) {
    long entry = find(key);
    if (entry != NONE) {
      INT.setVolatile(area, entry, 0);
      // A reader that sees the memory's next contents must see that the window has closed.
      VarHandle.storeStoreFence();
    }
  }

  boolean holds(long entry, int key) {
    return (int) INT.getAcquire(area, entry) == key;
  }

  int slot(long entry) {
    return area.get(JAVA_INT, entry + SLOT);
  }

  int serial(long entry) {
    return area.get(JAVA_INT, entry + SERIAL);
  }

  /** Returns where a remote range starts in the region, or -1 unless the window covers it. */
  long offsetOf(long entry, Mapping region, long address, long length) {
    long start = area.get(JAVA_LONG, entry + OFFSET);
    long size = area.get(JAVA_LONG, entry + LENGTH);
    long inside =
        area.get(JAVA_INT, entry + ZERO_BASED) != 0 ? address : address - region.address - start;
    return Key.fits(start, size, region.memory.byteSize()) && Key.fits(inside, length, size)
        ? start + inside
        : -1;
  }

  private long probe(int key, int wanted) {
    for (int i = 0; i < PROBES; i++) {
      long entry = SendArea.WINDOWS + (long) ((key + i) & (ENTRIES - 1)) * ENTRY_BYTES;
      if (holds(entry, wanted)) {
        return entry;
      }
    }
    return NONE;
  }
}
