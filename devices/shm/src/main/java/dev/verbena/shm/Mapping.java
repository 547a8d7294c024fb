package dev.verbena.shm;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A region of the peer's, mapped here. As with a {@link SendArea}, only its connection's lock
 * guards it.
 */
final class Mapping {
  final int slot;
  final int serial;
  final int key;
  final long address;
  final int access;
  final MemorySegment memory;

  /** The next whose key has the same low bits. */
  @Nullable Mapping next;

  Mapping(Grant grant, MemorySegment memory) {
    slot = grant.slot();
    serial = grant.serial();
    key = grant.key();
    address = grant.address();
    access = grant.access();
    this.memory = memory;
  }
}
