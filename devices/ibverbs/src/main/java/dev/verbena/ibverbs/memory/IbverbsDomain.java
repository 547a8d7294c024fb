package dev.verbena.ibverbs.memory;

import dev.verbena.core.Access;
import dev.verbena.core.spi.AbstractDomain;
import dev.verbena.core.spi.AbstractRegion;
import dev.verbena.core.spi.AbstractSharedReceiveQueue;
import dev.verbena.core.spi.Failures;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.queue.IbverbsSharedReceiveQueue;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A protection domain in C. */
public final class IbverbsDomain extends AbstractDomain {
  private final IbverbsDevice device;
  private final Handle handle;
  private final Set<Integer> localKeys = ConcurrentHashMap.newKeySet();

  public IbverbsDomain(IbverbsDevice device) {
    super(device);
    this.device = device;
    handle = device.card().newDomain();
  }

  public Handle handle() {
    return handle;
  }

  /** Lets the provider make the copies that it has put off, while their memory is still there. */
  void finishCopies() {
    if (device.card().copiesAtPoll()) {
      device.events().collectAll();
    }
  }

  /** Returns the local keys of its open regions. */
  public Set<Integer> localKeys() {
    return localKeys;
  }

  @Override
  protected AbstractRegion createRegion(long size, Set<Access> access) {
    Arena arena = Arena.ofShared();
    try {
      MemorySegment memory =
          access.contains(Access.HUGE_PAGES) ? Pages.mapHuge(size, arena) : Pages.map(size, arena);
      return new IbverbsRegion(this, memory, access, _ -> free(arena));
    } catch (RuntimeException e) {
      arena.close();
      throw e;
    }
  }

  @Override
  protected AbstractRegion createRegion(MemorySegment memory, Set<Access> access) {
    ArenaWatch watch = ArenaWatch.of(memory);
    IbverbsRegion region = new IbverbsRegion(this, memory, access, watch::remove);
    if (!watch.add(region)) {
      region.close();
      throw Failures.closed("memory's arena");
    }
    return region;
  }

  @Override
  protected AbstractSharedReceiveQueue createSharedReceiveQueue(int depth, int maxPieces) {
    return new IbverbsSharedReceiveQueue(device, this, depth, maxPieces);
  }

  @Override
  protected void release() {
    handle.close();
  }

  private static void free(Arena arena) {
    try {
      arena.close();
    } catch (IllegalStateException e) {
      System.getLogger("dev.verbena")
          .log(
              Level.WARNING, "A region was closed during I/O on its memory, which stays mapped", e);
    }
  }
}
