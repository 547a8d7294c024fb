package dev.verbena.sdp.protocol;

import dev.verbena.runtime.SlotRing;
import java.nio.ByteBuffer;

/**
 * Whole messages, in a ring. A message that waits for a credit goes on growing, so small writes
 * fill the ring and not the peer's buffers.
 */
final class SendRing {
  final int block;
  final ByteBuffer memory;
  final int size;

  private final int base;
  private final int longest;
  private final SlotRing slots;

  /** The sequence number of each posted message, by slot. */
  private final long[] numbers;

  private long posted;
  private long lastSignalled = -1;

  /** Both {@code size} and {@code places} are powers of two. */
  SendRing(int block, ByteBuffer memory, int base, int size, int places, int peerBufferSize) {
    this.block = block;
    this.memory = memory;
    this.base = base;
    this.size = size;
    longest = Math.min(peerBufferSize, size / 4 + Header.BYTES);
    slots = new SlotRing(places, size, Layout.LINE);
    numbers = new long[places];
  }

  /** Returns how many messages are posted and not yet freed. */
  int inFlight() {
    return (int) (posted - slots.released());
  }

  /** Returns the sequence number of the last message posted, or 0. */
  long lastNumber() {
    return numbers[place(posted - 1)];
  }

  /** Returns how many messages wait to be posted. */
  int waiting() {
    return (int) (slots.added() - posted);
  }

  /**
   * Returns whether, once so much more is written, a write will still take something, even if it
   * must skip to the ring's start.
   */
  boolean hasRoomAfter(int bytes) {
    return slots.size() + Integer.signum(bytes) < numbers.length
        && size - slots.bytesInUse() >= 2L * longest + Layout.LINE + bytes;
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

  private int place(long slot) {
    return (int) slot & (numbers.length - 1);
  }
}
