package dev.verbena.linux;

import java.lang.foreign.MemorySegment;

/** The process's memory as one segment. */
public final class AddressSpace {
  /**
   * Every address is its own offset. The compiler drops nearly every check on a constant segment,
   * and nothing guards its use: whoever has an address must keep that memory alive.
   */
  public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private AddressSpace() {}
}
