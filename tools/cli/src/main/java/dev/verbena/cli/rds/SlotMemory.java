package dev.verbena.cli.rds;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.rds.MapFlag;
import dev.verbena.rds.Mapping;
import dev.verbena.rds.RdsSocket;
import java.lang.foreign.MemorySegment;

/** Buffers of one size, in as few mappings as hold them, since each may cost a descriptor. */
final class SlotMemory {
  private final int size;
  private final int slotsInEach;
  private final Mapping[] mappings;

  /** With a size of 0 it maps nothing. */
  SlotMemory(RdsSocket socket, int slots, int size, MapFlag... flags) {
    this.size = size;
    slotsInEach = RdsSocket.MAX_MESSAGE / Math.max(1, size);
    mappings = new Mapping[size == 0 ? 0 : Math.ceilDiv(slots, slotsInEach)];
    for (int i = 0; i < mappings.length; i++) {
      mappings[i] =
          socket.allocate((long) size * Math.min(slotsInEach, slots - i * slotsInEach), flags);
    }
  }

  Mapping mapping(int slot) {
    return mappings[slot / slotsInEach];
  }

  long offset(int slot) {
    return (long) (slot % slotsInEach) * size;
  }

  /** The upper half of a cookie is an offset. */
  long cookie(int slot) {
    return offset(slot) << 32 | mapping(slot).cookie();
  }

  /** Sets a slot's first words, in the host's byte order. */
  void fill(int slot, int words, long pattern) {
    MemorySegment memory = mapping(slot).memory();
    long start = offset(slot);
    for (long i = 0; i < words; i++) {
      memory.set(JAVA_LONG_UNALIGNED, start + i * Long.BYTES, pattern);
    }
  }

  boolean holds(int slot, int words, long pattern) {
    MemorySegment memory = mapping(slot).memory();
    long start = offset(slot);
    long difference = 0;
    for (long i = 0; i < words; i++) {
      difference |= memory.get(JAVA_LONG_UNALIGNED, start + i * Long.BYTES) ^ pattern;
    }
    return difference == 0;
  }
}
