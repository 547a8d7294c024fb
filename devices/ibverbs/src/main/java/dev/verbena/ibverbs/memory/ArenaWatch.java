package dev.verbena.ibverbs.memory;

import dev.verbena.core.spi.Failures;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Closes the regions of the user's memory when its arena closes. A card writes to pages, not to
 * objects: were the memory given back to malloc first, a peer could overwrite whatever came next.
 *
 * <p>An arena runs its clean-up actions newest first, so one added after the memory was allocated
 * runs before it is freed. An action cannot be taken back, so there is one for each address.
 */
final class ArenaWatch {
  private static final Map<MemorySegment.Scope, Map<Long, ArenaWatch>> WATCHES =
      new WeakHashMap<>();

  private final Set<IbverbsRegion> regions = new HashSet<>();
  private boolean fired;

  private ArenaWatch() {}

  static ArenaWatch of(MemorySegment memory) {
    if (memory.scope().equals(Arena.global().scope())) {
      return new ArenaWatch();
    }
    synchronized (WATCHES) {
      return WATCHES
          .computeIfAbsent(memory.scope(), _ -> new HashMap<>())
          .computeIfAbsent(memory.address(), _ -> watch(memory));
    }
  }

  /** Returns false if the arena has closed. */
  synchronized boolean add(IbverbsRegion region) {
    return !fired && regions.add(region);
  }

  synchronized void remove(IbverbsRegion region) {
    regions.remove(region);
  }

  private static ArenaWatch watch(MemorySegment memory) {
    ArenaWatch watch = new ArenaWatch();
    try {
      var _ = memory.reinterpret(new Borrowed(memory.scope()), _ -> watch.fire());
    } catch (IllegalStateException e) {
      throw Failures.closed("memory's arena");
    }
    return watch;
  }

  private void fire() {
    List<IbverbsRegion> open;
    synchronized (this) {
      fired = true;
      open = List.copyOf(regions);
    }
    open.forEach(IbverbsRegion::close);
  }

  /** Stands for the user's arena, of which a segment shows only the scope. */
  private record Borrowed(MemorySegment.Scope scope) implements Arena {
    @Override
    public MemorySegment allocate(long byteSize, long byteAlignment) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {
      throw new UnsupportedOperationException();
    }
  }
}
