package dev.verbena.core;

import java.lang.foreign.MemorySegment;
import java.util.Set;

/**
 * Registered memory: the source or the destination of requests, at this end or from a peer.
 *
 * <p>Any thread may call any method. Once {@link #close} returns, the device no longer touches the
 * memory, and requests that still name it, from either end, complete in error.
 */
public interface Region extends AutoCloseable {
  /** Returns the domain that the region belongs to. */
  Domain domain();

  /** Returns the memory. If it was allocated, using it after the close throws. */
  MemorySegment memory();

  /** Returns the size in bytes. */
  long size();

  /** Returns what peers may do. */
  Set<Access> access();

  /** Returns the address, key and size that a peer needs. */
  RemoteRegion remote();

  @Override
  void close();
}
