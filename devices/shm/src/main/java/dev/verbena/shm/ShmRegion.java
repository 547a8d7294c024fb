package dev.verbena.shm;

import dev.verbena.core.Access;
import dev.verbena.core.RdmaException;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.MemoryFile;
import dev.verbena.soft.Key;
import dev.verbena.soft.SoftDomain;
import dev.verbena.soft.Transfers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** Allocated memory: a file of its own, which peers map once it is granted to them. */
final class ShmRegion extends SharedRegion {
  private final int file;
  private final boolean sealed;
  private final long address;

  private ShmRegion(
      SoftDomain domain, int file, MemorySegment memory, Arena arena, Set<Access> access) {
    super(domain, memory, arena, access);
    this.file = file;
    sealed = !Grant.writes(Key.bits(access)) && MemoryFile.forbidNewWriters(file);
    address = memory.address();
  }

  static ShmRegion allocate(SoftDomain domain, long size, Set<Access> access) {
    int file =
        Grant.writes(Key.bits(access))
            ? MemoryFile.create(size)
            : MemoryFile.createForOneWriter(size);
    Arena arena = Arena.ofShared();
    try {
      return new ShmRegion(domain, file, MemoryFile.map(file, size, arena), arena, access);
    } catch (RdmaException e) {
      arena.close();
      Descriptors.close(file);
      throw e;
    }
  }

  /** Returns the descriptor, which stays open while a borrower holds its lock. */
  int file() {
    return file;
  }

  /**
   * Returns a descriptor that cannot be mapped writable, or a negative number. The caller closes it
   * unless it is {@link #file}.
   */
  int readOnlyFile() {
    return sealed ? file : MemoryFile.reopenReadOnly(file);
  }

  /**
   * A peer in the middle of a copy is not waited for: this process is about to unmap the memory, so
   * nobody here can see what becomes of it.
   */
  @Override
  protected void revoke() {
    super.revoke();
    ((ShmDevice) domain().device()).forget(this);
    Descriptors.close(file);
  }

  /**
   * Copies a small message in from an address, or returns false if the region is closed. The range
   * must have been checked, and the caller must hold the lock of a connection in the region's
   * domain: a close waits for those before it frees the memory.
   */
  boolean place(long offset, long from, int length) {
    if (isClosed()) {
      return false;
    }
    Transfers.copy(SendArea.ANYWHERE, from, SendArea.ANYWHERE, address + offset, length);
    return true;
  }
}
