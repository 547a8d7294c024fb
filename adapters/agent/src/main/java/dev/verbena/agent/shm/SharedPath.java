package dev.verbena.agent.shm;

import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.ring.Ring;
import dev.verbena.agent.ring.RingPath;
import dev.verbena.linux.MemoryFile;
import java.lang.foreign.MemorySegment;

/** One end of a connection's shared memory, which has a ring for each direction. */
final class SharedPath extends RingPath {
  /** The data starts at a page, whatever the size of pages. */
  private static final int FIRST_DATA = 64 << 10;

  /**
   * It is no multiple of a huge page. So a peer cannot offer a file of those, whose lack would
   * raise SIGBUS.
   */
  static final long FILE_BYTES = FIRST_DATA + 2L * SharedRing.DATA_BYTES + 4096;

  private final MemorySegment memory;

  /** Maps a file of {@link #FILE_BYTES}. The two ends differ in {@code first}. */
  SharedPath(TrackedSocket socket, int file, boolean first) {
    this(socket, MemoryFile.map(file, FILE_BYTES), first);
  }

  private SharedPath(TrackedSocket socket, MemorySegment memory, boolean first) {
    super(socket, "shm", ring(memory, first ? 0 : 1), ring(memory, first ? 1 : 0));
    this.memory = memory;
  }

  private static Ring ring(MemorySegment memory, long index) {
    return new SharedRing(
        memory.address() + index * Ring.CONTROL_BYTES,
        memory.address() + FIRST_DATA + index * SharedRing.DATA_BYTES);
  }

  @Override
  protected void free() {
    MemoryFile.unmap(memory);
  }
}
