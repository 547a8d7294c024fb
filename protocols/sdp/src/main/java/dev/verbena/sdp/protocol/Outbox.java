package dev.verbena.sdp.protocol;

import dev.verbena.runtime.SlotRing;
import java.nio.ByteBuffer;

/**
 * The data that was written and has not finished leaving: whole messages, in a ring. A message that
 * waits for a credit goes on growing, so small writes fill the ring and not the peer's buffers.
 */
final class Outbox {
  private static final int PLACES = 2 * Layout.DEPTH;

  private final ByteBuffer memory;
  private final int base;
  private final int size;
  private final int longest;
  private final SlotRing slots;

  /** The sequence number of each posted message, by slot. */
  private final long[] numbers = new long[PLACES];

  private long posted;
  private long lastSignalled = -1;

  Outbox(ByteBuffer memory, Layout layout, int peerBufferSize) {
    this.memory = memory;
    base = layout.ring();
    size = layout.ringSize();
    longest = Math.min(peerBufferSize, size / 4 + Header.BYTES);
    slots = new SlotRing(PLACES, size, Layout.LINE);
  }

  /** Returns how many messages wait to be posted. */
  int waiting() {
    return (int) (slots.added() - posted);
  }

  /** Returns whether a write will take something, even if it must skip to the ring's start. */
  boolean hasRoom() {
    return slots.size() < PLACES && size - slots.bytesInUse() >= 2L * longest + Layout.LINE;
  }

  /** Copies in as much as fits, up to half the ring so that the peer can start on it. */
  int write(ByteBuffer source) {
    int from = source.position();
    int end = from + Math.min(source.remaining(), size / 2);
    int at = from;
    while (at < end) {
      int length = Math.min(roomInLast(), end - at);
      int offset;
      if (length > 0) {
        offset = slots.extend(length);
      } else {
        length = Math.min(longest - Header.BYTES, end - at);
        offset = slots.add(Header.BYTES + length);
        if (offset == SlotRing.FULL) {
          break;
        }
        offset += Header.BYTES;
      }
      memory.put(base + offset, source, at, length);
      at += length;
    }
    source.position(at);
    return at - from;
  }

  int nextOffset() {
    return base + slots.offset(posted);
  }

  int nextLength() {
    return slots.length(posted);
  }

  /** Notes that the next message is posted. Returns whether the ring needs its completion. */
  boolean posted(long number) {
    long slot = posted++;
    numbers[place(slot)] = number;
    int from =
        lastSignalled < slots.released() ? slots.offset(slots.released()) : end(lastSignalled);
    int unsignalledBytes = ((end(slot) - from - 1) & (size - 1)) + 1;
    if (unsignalledBytes < size / 4) {
      return false;
    }
    lastSignalled = slot;
    return true;
  }

  /** Frees the messages up to this number. */
  void free(long number) {
    long slot = slots.released();
    while (slot < posted && numbers[place(slot)] <= number) {
      slot++;
    }
    slots.releaseBefore(slot);
  }

  private int roomInLast() {
    return waiting() == 0
        ? 0
        : Math.min(longest - slots.length(slots.added() - 1), slots.roomToExtend());
  }

  private int end(long slot) {
    return slots.offset(slot) + slots.length(slot);
  }

  private static int place(long slot) {
    return (int) slot & (PLACES - 1);
  }
}
