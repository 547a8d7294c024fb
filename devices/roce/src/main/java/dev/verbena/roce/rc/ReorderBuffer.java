package dev.verbena.roce.rc;

import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Keeps packets that came after a missing one, so that they need not be sent again and still take
 * effect in order. It has no memory until a packet is lost, and then takes pages of 64 packets from
 * a budget that connections share. A packet for which there is no page counts as lost.
 */
final class ReorderBuffer {
  private static final int PAGE_PACKETS = Long.SIZE;
  private static final @Nullable Page[] NO_PAGES = {};

  private static final class Page {
    final Packet packet;
    final short[] lengths = new short[PAGE_PACKETS];

    /** The first sequence number. */
    long first;

    // A bit for each packet: all that are here, and those among them that carry data.
    long present;
    long data;
    @Nullable Page nextFree;

    Page(int bytes) {
      packet = new Packet(Arena.ofAuto().allocate(bytes, Long.BYTES));
    }
  }

  private final Semaphore budgetBytes;
  private final int capacity;
  private final int stride;
  private @Nullable Page[] pages = NO_PAGES;
  private @Nullable Page free;
  private int takenBytes;
  private long end;

  ReorderBuffer(RcParameters parameters, Semaphore budgetBytes) {
    this.budgetBytes = budgetBytes;
    capacity = parameters.reorderCapacity();
    stride = parameters.mtu() + Packet.MAX_OVERHEAD;
  }

  /** Returns the number after the highest that has been offered. */
  long end() {
    return end;
  }

  /** Copies a packet that lies beyond {@code expected}, and returns whether it is kept. */
  boolean offer(Packet packet, long sequence, long expected) {
    if (sequence - expected >= capacity - PAGE_PACKETS || packet.length() > stride) {
      return false;
    }
    end = Math.max(end, sequence + 1);
    Page page = open(sequence);
    if (page == null) {
      return false;
    }
    int index = (int) (sequence - page.first);
    MemorySegment.copy(
        packet.memory(),
        packet.offset(),
        page.packet.memory(),
        (long) index * stride,
        packet.length());
    page.lengths[index] = (short) packet.length();
    page.present |= 1L << index;
    page.data |= packet.has(Opcode.PAYLOAD) ? 1L << index : 0;
    return true;
  }

  /** Removes a packet, if it is here. The result is valid until the next call. */
  @Nullable Packet take(long sequence) {
    Page page = find(sequence);
    int index = (int) sequence & (PAGE_PACKETS - 1);
    if (page == null || (page.present & 1L << index) == 0) {
      return null;
    }
    page.present &= ~(1L << index);
    page.data &= ~(1L << index);
    if (page.present == 0) {
      pages[placeOf(sequence)] = null;
      page.nextFree = free;
      free = page;
    }
    return page.packet.parse(index * stride, page.lengths[index]) ? page.packet : null;
  }

  /** Returns a bit for each of 64 numbers, from a multiple of 64, whose data is here. */
  long dataFrom(long first) {
    Page page = find(first);
    return page == null ? 0 : page.data;
  }

  /** Forgets every packet, and returns the memory to the budget. */
  void release() {
    pages = NO_PAGES;
    free = null;
    budgetBytes.release(takenBytes);
    takenBytes = 0;
  }

  private @Nullable Page find(long sequence) {
    Page page = pages.length == 0 ? null : pages[placeOf(sequence)];
    return page != null && page.first == (sequence & -PAGE_PACKETS) ? page : null;
  }

  private @Nullable Page open(long sequence) {
    Page page = find(sequence);
    if (page != null) {
      return page;
    } else if (pages.length == 0) {
      pages = new Page[capacity / PAGE_PACKETS];
    }
    // A page that is still in this place holds only numbers that have been passed.
    page = pages[placeOf(sequence)];
    if (page == null && free != null) {
      page = free;
      free = page.nextFree;
    } else if (page == null) {
      if (!budgetBytes.tryAcquire(PAGE_PACKETS * stride)) {
        return null;
      }
      takenBytes += PAGE_PACKETS * stride;
      page = new Page(PAGE_PACKETS * stride);
    }
    page.first = sequence & -PAGE_PACKETS;
    page.present = 0;
    page.data = 0;
    pages[placeOf(sequence)] = page;
    return page;
  }

  private int placeOf(long sequence) {
    return ((int) sequence & (capacity - 1)) / PAGE_PACKETS;
  }
}
