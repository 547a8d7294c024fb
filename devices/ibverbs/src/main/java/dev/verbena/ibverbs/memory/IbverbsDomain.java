package dev.verbena.ibverbs.memory;

import static dev.verbena.ibverbs.binding.Constants.MAP_ANONYMOUS;
import static dev.verbena.ibverbs.binding.Constants.MAP_PRIVATE;
import static dev.verbena.ibverbs.binding.Constants.PROT_READ;
import static dev.verbena.ibverbs.binding.Constants.PROT_WRITE;

import dev.verbena.core.Access;
import dev.verbena.core.spi.AbstractDomain;
import dev.verbena.core.spi.AbstractRegion;
import dev.verbena.core.spi.AbstractSharedReceiveQueue;
import dev.verbena.core.spi.Failures;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.queue.IbverbsSharedReceiveQueue;
import dev.verbena.linux.Errno;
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

  /** Returns the local keys of its open regions. */
  public Set<Integer> localKeys() {
    return localKeys;
  }

  /** Maps whole pages of its own, so that nothing else is pinned with them. */
  @Override
  protected AbstractRegion createRegion(long size, Set<Access> access) {
    long address =
        Call.MMAP.pointer(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Errno.check(address, "allocate " + size + " bytes");
    Arena arena = Arena.ofShared();
    MemorySegment memory =
        MemorySegment.ofAddress(address)
            .reinterpret(size, arena, _ -> Call.MUNMAP.attempt(address, size));
    try {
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
