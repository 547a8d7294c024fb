package dev.verbena.agent.shm;

import jdk.internal.misc.Unsafe;

/**
 * The layout of one direction: a page of control words and slots, and an area of data.
 *
 * <p>Each slot is one record. Its first word has the kind, the length and the place of the data.
 * Its second says how many bytes of the TCP stream come before it. The writer publishes a record,
 * and the reader announces a sleep, by changing the first word of the same empty slot. So one of
 * them always sees the other, and no wake-up is lost.
 */
final class Ring {
  static final Unsafe MEMORY = Unsafe.getUnsafe();

  // An empty slot, and the two ways that the reader may be asleep on it.
  static final int EMPTY = 0;
  static final int ON_TCP = 1;
  static final int ON_FUTEX = 2;

  /** Bytes of the stream. */
  static final int DATA = 3;

  /** Bytes of a write whose last byte goes over TCP, to wake the reader. They are read together. */
  static final int DATA_AND_TCP_BYTE = 4;

  /** No bytes: the next ones, or their end, come over TCP. */
  static final int TCP_FOLLOWS = 5;

  static final int SLOTS = 240;
  static final int CONTROL_BYTES = 4096;

  /** Pages are touched only as far as a burst needs them. */
  static final int DATA_BYTES = 960 << 10;

  /** The most in one record. The reader copies one while the writer copies the next. */
  static final int MOST_BYTES = 64 << 10;

  // Control words, in cache lines of their own.
  private static final int IS_READ = 0;
  private static final int HAS_ENDED = 4;
  private static final int RECORDS_READ = 128;
  private static final int TCP_READ = 136;
  private static final int FIRST_SLOT = 256;
  private static final int SLOT_BYTES = 16;

  /** An int, set while the reader takes records. Until then, and after its close, none is sent. */
  final long isRead;

  /** An int, set when the writer shuts down or closes. Its death leaves it clear. */
  final long hasEnded;

  /** A long that counts the records that the reader has finished. */
  final long recordsRead;

  /** A long that counts the bytes that the reader has taken from TCP. */
  final long tcpRead;

  final long data;
  private final long slots;

  Ring(long control, long data) {
    isRead = control + IS_READ;
    hasEnded = control + HAS_ENDED;
    recordsRead = control + RECORDS_READ;
    tcpRead = control + TCP_READ;
    slots = control + FIRST_SLOT;
    this.data = data;
  }

  /** Returns the address of a record's slot, given a count that is not negative. */
  long slot(long record) {
    return slots + record % SLOTS * SLOT_BYTES;
  }

  static long tcpOffsetAddress(long slot) {
    return slot + Long.BYTES;
  }

  static long word(int kind, int length, int offset) {
    return kind | (long) length << 8 | (long) offset << 32;
  }

  static int kind(long word) {
    return (int) word & 0xff;
  }

  static int length(long word) {
    return (int) word >>> 8;
  }

  static int offset(long word) {
    return (int) (word >>> 32);
  }
}
