package dev.verbena.core;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * A protection domain: a connection can use, and its peer can reach, only the regions of its own
 * domain.
 *
 * <p>Any thread may call any method. Closing a domain closes its connections, shared receive queues
 * and regions. Closing the {@linkplain Device#domain device's own} does nothing.
 */
public interface Domain extends AutoCloseable {
  /** Returns the device that the domain belongs to. */
  Device device();

  /**
   * Allocates zeroed, page-aligned memory and registers it. This is the fastest memory on every
   * device. Closing the region frees it.
   */
  Region allocate(long size, Access... access);

  /**
   * Registers memory that the caller owns, such as a mapped file. It must be native, and its arena
   * must not be confined to a thread. The region keeps it from the garbage collector; if its arena
   * is closed first, requests that use it may fail, but nothing crashes.
   */
  Region register(MemorySegment memory, Access... access);

  /** Registers a direct or mapped buffer, from its position to its limit. */
  default Region register(ByteBuffer buffer, Access... access) {
    return register(MemorySegment.ofBuffer(buffer), access);
  }

  /** Makes a queue of at most {@code depth} receives, each of at most {@code maxPieces} pieces. */
  SharedReceiveQueue newSharedReceiveQueue(int depth, int maxPieces);

  @Override
  void close();
}
