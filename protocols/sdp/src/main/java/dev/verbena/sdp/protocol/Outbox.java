package dev.verbena.sdp.protocol;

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

  // By message. Positions in the ring count up for ever.
  private final long[] starts = new long[PLACES];
  private final int[] lengths = new int[PLACES];
  private final long[] numbers = new long[PLACES];

  private long added;
  private long posted;
  private long freed;
  private long head;
  private long tail;
  private long signalledUpTo;

  Outbox(ByteBuffer memory, Layout layout, int peerBufferSize) {
    this.memory = memory;
    base = layout.ring();
    size = layout.ringSize();
    longest = Math.min(peerBufferSize, size / 4 + Header.BYTES);
  }

  /** Returns how many messages wait to be posted. */
  int waiting() {
    return (int) (added - posted);
  }

  /** Returns whether a write will take something, even if it must skip to the ring's start. */
  boolean hasRoom() {
    return added - freed < PLACES && size - (tail - head) >= 2L * longest + Layout.LINE;
  }

  /** Copies in as much as fits, up to half the ring so that the peer can start on it. */
  int write(ByteBuffer source) {
    int from = source.position();
    int end = from + Math.min(source.remaining(), size / 2);
    int at = from;
    while (at < end && (roomInLast() > 0 || open(end - at))) {
      int length = Math.min(roomInLast(), end - at);
      memory.put(offset(tail), source, at, length);
      lengths[place(added - 1)] += length;
      tail += length;
      at += length;
    }
    source.position(at);
    return at - from;
  }

  int nextOffset() {
    return offset(starts[place(posted)]);
  }

  int nextLength() {
    return lengths[place(posted)];
  }

  /** Notes that the next message is posted. Returns whether the ring needs its completion. */
  boolean posted(long number) {
    int place = place(posted++);
    numbers[place] = number;
    if (end(place) - signalledUpTo < size / 4) {
      return false;
    }
    signalledUpTo = end(place);
    return true;
  }

  /** Frees the messages up to this number. */
  void free(long number) {
    while (freed < posted && numbers[place(freed)] <= number) {
      head = end(place(freed++));
    }
  }

  private int roomInLast() {
    if (added == posted) {
      return 0;
    }
    int last = place(added - 1);
    int toRingEnd = base + size - offset(starts[last]);
    return (int) Math.min(Math.min(longest, toRingEnd) - lengths[last], size - (tail - head));
  }

  private boolean open(int wanted) {
    int length = Math.min(longest, Header.BYTES + wanted);
    long start = (tail + Layout.LINE - 1) & -Layout.LINE;
    if (offset(start) + length > base + size) {
      start = (start + size) & -size;
    }
    if (added - freed == PLACES || start + length - head > size) {
      return false;
    }
    starts[place(added)] = start;
    lengths[place(added++)] = Header.BYTES;
    tail = start + Header.BYTES;
    return true;
  }

  private long end(int place) {
    return starts[place] + lengths[place];
  }

  private int offset(long position) {
    return base + (int) (position & (size - 1));
  }

  private static int place(long message) {
    return (int) message & (PLACES - 1);
  }
}
