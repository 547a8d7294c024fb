package dev.verbena.agent.ring;

import java.io.IOException;
import jdk.internal.misc.Unsafe;

/**
 * One end's view of one direction: a page of control words and slots, and an area of data. A
 * subclass carries the changes to the other end.
 *
 * <p>Each slot is one record. Its first word has the kind, the length and the place of the data.
 * Its second says how many bytes of the TCP stream come before it. Of a writer that publishes and a
 * reader that goes to sleep, one must always see the other, so that no wake-up is lost.
 */
public abstract class Ring {
  protected static final Unsafe MEMORY = Unsafe.getUnsafe();

  /** A slot with no record. The kinds between this and {@link #DATA} are the subclass's. */
  protected static final int EMPTY = 0;

  /** Bytes of the stream. */
  protected static final int DATA = 3;

  /** Bytes of a write whose last byte goes over TCP, to wake the reader. They are read together. */
  protected static final int DATA_AND_TCP_BYTE = 4;

  /** No bytes: the next ones, or their end, come over TCP. */
  protected static final int TCP_FOLLOWS = 5;

  static final int SLOTS = 240;
  public static final int CONTROL_BYTES = 4096;

  /** The most in one record. The reader copies one while the writer copies the next. */
  public static final int MOST_BYTES = 64 << 10;

  // Control words, in cache lines of their own.
  private static final int IS_READ = 0;
  private static final int HAS_ENDED = 4;
  private static final int RECORDS_READ = 128;
  private static final int TCP_READ = 136;

  /** The control words end here. The bytes up to the first slot are the subclass's. */
  protected static final int CONTROL_WORDS_END = 144;

  private static final int FIRST_SLOT = 256;
  private static final int SLOT_BYTES = 16;

  /** An int, set while the reader takes records. Until then, and after its close, none is sent. */
  protected final long isRead;

  /** An int, set when the writer shuts down or closes. Its death leaves it clear. */
  protected final long hasEnded;

  /** A long that counts the records that the reader has finished. */
  final long recordsRead;

  /** A long that counts the bytes that the reader has taken from TCP. */
  final long tcpRead;

  protected final long data;
  final int dataBytes;
  private final long slots;

  protected Ring(long control, long data, int dataBytes) {
    isRead = control + IS_READ;
    hasEnded = control + HAS_ENDED;
    recordsRead = control + RECORDS_READ;
    tcpRead = control + TCP_READ;
    slots = control + FIRST_SLOT;
    this.data = data;
    this.dataBytes = dataBytes;
  }

  // For the writer.

  protected abstract boolean isRead();

  /** Returns where to put the next record's data, which the reader is to find at an offset. */
  protected abstract long placeFor(int offset);

  /** Returns whether the reader is known to sleep on TCP, at the next record. */
  protected abstract boolean isAwaitedOnTcp(long record);

  /**
   * Publishes a record. Returns false, and does not, for plain data that would not wake the reader,
   * or if the ring can carry no more.
   *
   * @throws IOException if it cannot be known whether the reader has the record's data
   */
  protected abstract boolean publish(long record, long word, long tcpOffset) throws IOException;

  /** Brings the reader's counts up to date, and returns whether it could. */
  protected abstract boolean fetchCounts();

  /** Sets {@link #hasEnded}. */
  protected abstract void endWriting();

  /** Gives the data's pages back, if they can be. */
  protected abstract void discardData();

  // For the reader.

  /** Returns whether the next record comes with a byte on TCP, given its empty slot's word. */
  protected abstract boolean isArmed(long record, long word);

  /** Makes the next record come with a byte on TCP. Returns false if one may have come first. */
  protected abstract boolean arm(long record);

  /** Announces a sleep on a futex, if the ring has one, and returns whether there is to be one. */
  protected boolean announceFutex(long record) {
    return false;
  }

  /** Sleeps as announced. The ring may have been released since. */
  protected void awaitFutex(long record, long timeoutNs) {}

  /** Clears {@link #isRead}. */
  protected abstract void endReading();

  /** Returns the address of a record's slot, given a count that is not negative. */
  protected final long slot(long record) {
    return slots + record % SLOTS * SLOT_BYTES;
  }

  protected static long tcpOffsetAddress(long slot) {
    return slot + Long.BYTES;
  }

  static long word(int kind, int length, int offset) {
    return kind | (long) length << 8 | (long) offset << 32;
  }

  protected static int kind(long word) {
    return (int) word & 0xff;
  }

  protected static int length(long word) {
    return (int) word >>> 8;
  }

  protected static int offset(long word) {
    return (int) (word >>> 32);
  }
}
