package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.invoke.VarHandle;

/**
 * Appends records to this end's ring. Each append zeroes the next header, so the reader never takes
 * old bytes for a record and never has to write. Positions count bytes from the start and do not
 * wrap.
 */
final class RingWriter {
  static final long NO_ROOM = -1;

  private static final int LINE = 64;
  private static final VarHandle HEADER = JAVA_LONG.varHandle();

  private final long base;
  private final int size;
  private long tail;
  private long released;
  private long owned;

  // The first header of a batch. Until it is written the reader stays off the lines being filled.
  private long heldHeader;
  private long heldAt;

  RingWriter(SendArea area) {
    base = area.base;
    size = area.ringSize();
  }

  long tail() {
    return tail;
  }

  long released() {
    return released;
  }

  boolean isDrained() {
    return released == tail;
  }

  boolean isHolding() {
    return heldHeader != 0;
  }

  /** Frees the ring up to a position. */
  void release(long position) {
    released = position;
  }

  /** Returns where in the send area to build a record, or {@link #NO_ROOM}. */
  long claim(int recordSize) {
    int index = (int) tail & (size - 1);
    int toEnd = size - index;
    long free = size - (tail - released) - Long.BYTES;
    if (recordSize <= toEnd) {
      return recordSize <= free ? SendArea.RING + index : NO_ROOM;
    } else if (toEnd + recordSize > free) {
      return NO_ROOM;
    }
    append(SendArea.RING + index, Records.WRAP, toEnd);
    return SendArea.RING;
  }

  /** Adds the record built at a claimed place. The reader sees it after {@link #publish}. */
  void append(long at, long header, int recordSize) {
    tail += recordSize;
    SendArea.ANYWHERE.set(JAVA_LONG, base + SendArea.RING + (tail & (size - 1)), 0);
    if (heldHeader == 0) {
      heldHeader = header;
      heldAt = at;
    } else {
      SendArea.ANYWHERE.set(JAVA_LONG, base + at, header);
    }
  }

  /** Returns how many records of a size fit in a row, from a place just claimed for one. */
  int fitting(int recordSize) {
    int toEnd = size - ((int) tail & (size - 1));
    int free = size - (int) (tail - released) - Long.BYTES;
    return Math.min(toEnd, free) / recordSize;
  }

  /** As {@link #append}, for records with one header that were built in a row. */
  void append(long at, long header, int recordSize, int count) {
    for (int i = 1; i < count; i++) {
      SendArea.ANYWHERE.set(JAVA_LONG, base + at + (long) i * recordSize, header);
    }
    append(at, header, count * recordSize);
  }

  /** Shows the reader all that was appended. Something must have been. */
  void publish() {
    HEADER.setRelease(SendArea.ANYWHERE, base + heldAt, heldHeader);
    heldHeader = 0;
  }

  /**
   * Writes to the free cache lines that come next. The reader has had them since the last lap, and
   * this takes them back while no message waits for that.
   */
  void ownAhead() {
    long end = Math.min(tail + 2 * LINE, released + size - LINE);
    if (owned < end) {
      for (owned = Math.max(owned, (tail + LINE) & -LINE); owned < end; owned += LINE) {
        SendArea.ANYWHERE.set(JAVA_LONG, base + SendArea.RING + (owned & (size - 1)), 0);
      }
    }
  }
}
