package dev.verbena.shm;

import dev.verbena.core.Access;
import dev.verbena.soft.SoftDomain;
import dev.verbena.soft.SoftRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A region that peers can reach directly, so that its close must tell their connections. */
abstract class SharedRegion extends SoftRegion {
  private final Set<ShmConnection> borrowers = new HashSet<>();

  SharedRegion(SoftDomain domain, MemorySegment memory, @Nullable Arena arena, Set<Access> access) {
    super(domain, memory, arena, access);
  }

  /** Returns false if it is closed. Otherwise a close waits for the borrower's lock. */
  final synchronized boolean addBorrower(ShmConnection borrower) {
    if (isClosed()) {
      return false;
    }
    borrowers.add(borrower);
    return true;
  }

  final synchronized void removeBorrower(ShmConnection borrower) {
    borrowers.remove(borrower);
  }

  @Override
  protected void revoke() {
    List<ShmConnection> all;
    synchronized (this) {
      all = List.copyOf(borrowers);
    }
    for (ShmConnection borrower : all) {
      borrower.revoke(this);
    }
  }
}
