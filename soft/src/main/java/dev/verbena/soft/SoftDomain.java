package dev.verbena.soft;

import dev.verbena.core.Access;
import dev.verbena.core.spi.AbstractDomain;
import dev.verbena.core.spi.AbstractRegion;
import dev.verbena.core.spi.AbstractSharedReceiveQueue;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** A software device's protection domain: an identity that keys and connections compare. */
public final class SoftDomain extends AbstractDomain {
  private final SoftDevice device;

  SoftDomain(SoftDevice device) {
    super(device);
    this.device = device;
  }

  KeyTable keys() {
    return device.keys();
  }

  @Override
  protected AbstractRegion createRegion(long size, Set<Access> access) {
    return device.allocate(this, size, access);
  }

  @Override
  protected AbstractRegion createRegion(MemorySegment memory, Set<Access> access) {
    return new SoftRegion(this, memory, null, access);
  }

  @Override
  protected AbstractSharedReceiveQueue createSharedReceiveQueue(int depth, int maxPieces) {
    return new SoftSharedReceiveQueue(this, device.newLock(), depth, maxPieces);
  }

  @Override
  protected void release() {}
}
