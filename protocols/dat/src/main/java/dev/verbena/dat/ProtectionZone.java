package dev.verbena.dat;

import java.lang.foreign.MemorySegment;

/** A zone (PZ): an endpoint can use, and its peer can reach, only the regions of its own zone. */
public interface ProtectionZone extends Handle {
  /** Makes a local region of new, zeroed memory, the fastest kind. Freeing it frees the memory. */
  LocalMemoryRegion allocate(long size, Privilege... privileges);

  /** Makes a local region of the caller's native memory, whose arena must not be confined. */
  LocalMemoryRegion register(MemorySegment memory, Privilege... privileges);

  /** Makes an unbound remote region. */
  RemoteMemoryRegion createRemoteRegion();

  /**
   * Makes a queue of at most {@code maxReceives} receives, of {@code maxSegments} triplets each.
   */
  SharedReceiveQueue createSharedReceiveQueue(int maxReceives, int maxSegments);
}
