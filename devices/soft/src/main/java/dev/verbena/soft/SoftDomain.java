package dev.verbena.soft;

import dev.verbena.core.Access;
import dev.verbena.core.spi.AbstractDomain;
import dev.verbena.core.spi.AbstractRegion;
import dev.verbena.core.spi.AbstractSharedReceiveQueue;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A software device's protection domain: an identity that keys and connections compare. */
public final class SoftDomain extends AbstractDomain {
  private final SoftDevice device;
  private final Set<Driver> drivers = ConcurrentHashMap.newKeySet();

  SoftDomain(SoftDevice device) {
    super(device);
    this.device = device;
  }

  KeyTable keys() {
    return device.keys();
  }

  /** Returns those whose queue pairs have started, and so may touch this domain's regions. */
  Set<Driver> drivers() {
    return drivers;
  }

  /** Follows a region's closing: waits out the accesses that began before it. */
  void awaitAccesses() {
    if (!drivers.isEmpty()) {
      device.fenceAllThreads();
      drivers.forEach(Driver::awaitHolder);
    }
  }

  @Override
  protected AbstractRegion createRegion(long size, Set<Access> access) {
    return device.allocate(this, size, access);
  }

  @Override
  protected AbstractRegion createRegion(MemorySegment memory, Set<Access> access) {
    return device.register(this, memory, access);
  }

  @Override
  protected AbstractSharedReceiveQueue createSharedReceiveQueue(int depth, int maxPieces) {
    return new SoftSharedReceiveQueue(this, device.newLock(), depth, maxPieces);
  }

  @Override
  protected void release() {}
}
