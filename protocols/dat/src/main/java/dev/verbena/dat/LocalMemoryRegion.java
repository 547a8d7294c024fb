package dev.verbena.dat;

import java.lang.foreign.MemorySegment;
import java.util.Set;

/** Registered memory (LMR). */
public interface LocalMemoryRegion extends Handle {
  /** Returns the memory. */
  MemorySegment memory();

  /** Returns what may be done with it. */
  Set<Privilege> privileges();

  /** Returns what a peer on the adapter's active interface needs to reach it. */
  RemoteTriplet remote();

  /**
   * Returns what an endpoint's peer needs. It differs from {@link #remote()} only where the
   * adapter's interfaces are on several cards, since each card has its own keys.
   */
  RemoteTriplet remote(Endpoint endpoint);
}
