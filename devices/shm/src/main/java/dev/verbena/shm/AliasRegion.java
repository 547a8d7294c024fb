package dev.verbena.shm;

import dev.verbena.core.Access;
import dev.verbena.soft.SoftDomain;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/**
 * A second registration of allocated memory, or of a part of it. The memory outlives its key, as
 * with a window, so peers use it in the same way.
 */
final class AliasRegion extends SharedRegion {
  private final ShmRegion original;

  AliasRegion(SoftDomain domain, MemorySegment memory, Set<Access> access, ShmRegion original) {
    super(domain, memory, null, access);
    this.original = original;
  }

  ShmRegion original() {
    return original;
  }
}
