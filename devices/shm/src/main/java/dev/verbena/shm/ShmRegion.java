package dev.verbena.shm;

import dev.verbena.core.Access;
import dev.verbena.core.RdmaException;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.MemoryFile;
import dev.verbena.soft.SoftDomain;
import dev.verbena.soft.SoftRegion;
import dev.verbena.soft.Transfers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Allocated memory: a file of its own, which peers map once it is granted to them. */
final class ShmRegion extends SoftRegion {
  private final int file;
  private final long address;
  private final Set<ShmConnection> borrowers = new HashSet<>();

  private ShmRegion(
      SoftDomain domain, int file, MemorySegment memory, Arena arena, Set<Access> access) {
    super(domain, memory, arena, access);
    this.file = file;
    address = memory.address();
  }

  static ShmRegion allocate(SoftDomain domain, long size, Set<Access> access) {
    int file = MemoryFile.create(size);
    Arena arena = Arena.ofShared();
    try {
      return new ShmRegion(domain, file, MemoryFile.map(file, size, arena), arena, access);
    } catch (RdmaException e) {
      arena.close();
      Descriptors.close(file);
      throw e;
    }
  }

  /** Returns the descriptor, open for as long as the borrower holds its lock, or -1 if closed. */
  synchronized int lend(ShmConnection borrower) {
    if (isClosed()) {
      return -1;
    }
    borrowers.add(borrower);
    return file;
  }

  synchronized void takeBack(ShmConnection borrower) {
    borrowers.remove(borrower);
  }

  /**
   * A peer in the middle of a copy is not waited for: this process is about to unmap the memory, so
   * nobody here can see what becomes of it.
   */
  @Override
  protected void revoke() {
    List<ShmConnection> all;
    synchronized (this) {
      all = List.copyOf(borrowers);
    }
    all.forEach(borrower -> borrower.revoke(this));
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
    Transfers.copy(Lane.ANYWHERE, from, Lane.ANYWHERE, address + offset, length);
    return true;
  }
}
