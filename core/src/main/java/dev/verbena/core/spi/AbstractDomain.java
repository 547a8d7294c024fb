package dev.verbena.core.spi;

import dev.verbena.core.Access;
import dev.verbena.core.Capability;
import dev.verbena.core.Domain;
import dev.verbena.core.Limit;
import dev.verbena.core.Region;
import dev.verbena.core.SharedReceiveQueue;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Set;

/** A protection domain. The {@code create} methods get checked arguments. */
public abstract class AbstractDomain extends Resource implements Domain {
  /** Never started. Memory that it may not access is confined to one thread. */
  private static final Thread OTHER_THREAD = new Thread(null, null, "unstarted", 0, false);

  private final AbstractDevice device;

  protected AbstractDomain(AbstractDevice device) {
    super("domain", device);
    this.device = device;
  }

  /** Allocates zeroed, page-aligned memory, which throws on any use once the region has closed. */
  protected abstract AbstractRegion createRegion(long size, Set<Access> access);

  /** Registers the user's memory, whose arena the user may close at any time. */
  protected abstract AbstractRegion createRegion(MemorySegment memory, Set<Access> access);

  protected abstract AbstractSharedReceiveQueue createSharedReceiveQueue(int depth, int maxPieces);

  @Override
  public final AbstractDevice device() {
    return device;
  }

  @Override
  public final Region allocate(long size, Access... access) {
    device.checkRange(Limit.REGION_SIZE, 1, size, "A region's size");
    Set<Access> flags = checkAccess(false, access);
    return make(() -> createRegion(size, flags));
  }

  @Override
  public final Region register(MemorySegment memory, Access... access) {
    if (!memory.isNative()) {
      throw new IllegalArgumentException(
          "Heap memory moves, so it cannot be registered: use Domain.allocate or a direct buffer");
    }
    if (!memory.isAccessibleBy(OTHER_THREAD)) {
      throw new IllegalArgumentException(
          "Memory confined to one thread is out of the device's reach: use Arena.ofShared");
    }
    if (!memory.scope().isAlive()) {
      throw Failures.closed("memory's arena");
    }
    device.checkRange(Limit.REGION_SIZE, 1, memory.byteSize(), "A region's size");
    Set<Access> flags = checkAccess(memory.isReadOnly(), access);
    return make(() -> createRegion(memory, flags));
  }

  @Override
  public final SharedReceiveQueue newSharedReceiveQueue(int depth, int maxPieces) {
    device.require(Capability.SHARED_RECEIVE_QUEUES);
    device.checkRange(Limit.QUEUE_DEPTH, 1, depth, "A shared receive queue's depth");
    device.checkRange(Limit.PIECES, 1, maxPieces, "maxPieces");
    return make(() -> createSharedReceiveQueue(depth, maxPieces));
  }

  @Override
  public final void close() {
    if (!device.isOwnDomain(this)) {
      destroy();
    }
  }

  final Set<Access> checkAccess(boolean readOnly, Access... access) {
    Set<Access> flags = Set.copyOf(Arrays.asList(access));
    if (readOnly && (flags.contains(Access.REMOTE_WRITE) || flags.contains(Access.REMOTE_ATOMIC))) {
      throw new IllegalArgumentException("The memory is read-only, so peers can only read it");
    }
    if (flags.contains(Access.REMOTE_ATOMIC)) {
      device.require(Capability.ATOMICS);
    }
    if (AbstractRegion.hasLowAddress(flags)) {
      device.require(Capability.ZERO_BASED_ADDRESSING);
    }
    return flags;
  }
}
