package dev.verbena.shm;

import dev.verbena.core.spi.SendRequest;

/**
 * The format of a request in a ring, in the host's byte order.
 *
 * <pre>
 *  0  header: kind (8 bits), flags (8), body length (16), tag (32). Never 0.
 *  8  a SEND's body; in the other kinds, the remote address
 * 16  the remote key
 * 20  the whole request's length
 * 24  where in the request this record's bytes belong
 * 32  the body
 * </pre>
 *
 * The header is written last and is the record's flag, so a small send and its flag are one cache
 * line. A read or an atomic is answered in its own body, which keeps answers from queueing behind a
 * send that waits for a receive.
 */
final class Records {
  /** Skip to the start of the ring. */
  static final int WRAP = 1;

  /** A whole send. */
  static final int SEND = 2;

  /** Part of a send. */
  static final int SEND_PART = 3;

  /** A send for the receiver to copy; the body lists pieces of granted regions. */
  static final int PULL = 4;

  /** Part of a write, or all of it. */
  static final int WRITE = 5;

  /** The immediate data of a write that was done directly. */
  static final int WRITTEN = 6;

  /** Room for part of a read, or all of it. */
  static final int READ = 7;

  // The body is the expected value and the operand; the value found replaces the first.
  static final int COMPARE_AND_SWAP = 8;
  static final int FETCH_AND_ADD = 9;
  static final int ATOMIC_BODY = 16;

  /** A write to a window, for its owner to copy; the body is as a PULL's. */
  static final int PULL_WRITE = 10;

  static final int SEND_BODY = 8;
  static final int ADDRESS = 8;
  static final int KEY = 16;
  static final int TOTAL = 20;
  static final int POSITION = 24;
  static final int BODY = 32;

  // A piece of a PULL.
  static final int PIECE_SLOT = 0;
  static final int PIECE_SERIAL = 4;
  static final int PIECE_OFFSET = 8;
  static final int PIECE_LENGTH = 16;
  static final int PIECE_BYTES = 24;

  /** The most bytes that travel as a SEND. Above this, one copy beats two. */
  static final int MAX_SEND = 1024;

  /** The most bytes copied in one step, so that the lock is never held for long. */
  static final int MAX_STEP = 4 << 20;

  /** In a SEND's header: the next record is of the same burst, and was published with it. */
  static final int MORE = SendRequest.BATCHED << 8;

  private static final int MAX_BODY = 32 << 10;
  private static final int ALIGNMENT = 16;
  private static final int FLAGS =
      SendRequest.SOLICITED | SendRequest.IMMEDIATE | SendRequest.INVALIDATE;

  private Records() {}

  static long header(int kind, SendRequest request, int bodyLength) {
    return (long) request.tag() << 32
        | (long) bodyLength << 16
        | (request.flags() & FLAGS) << 8
        | kind;
  }

  static int kind(long header) {
    return (int) header & 0xff;
  }

  static boolean isPull(long header) {
    return kind(header) == PULL || kind(header) == PULL_WRITE;
  }

  static boolean isPlainSend(long header) {
    return (header & (0xffff & ~MORE)) == SEND && bodyLength(header) <= MAX_SEND;
  }

  static int flags(long header) {
    return (int) header >>> 8 & FLAGS;
  }

  static int bodyLength(long header) {
    return (int) header >>> 16;
  }

  static int tag(long header) {
    return (int) (header >>> 32);
  }

  /** Returns the bytes that a record takes in the ring. */
  static int size(int kind, int bodyLength) {
    return ((kind == SEND ? SEND_BODY : BODY) + bodyLength + ALIGNMENT - 1) & -ALIGNMENT;
  }

  /** Returns the longest body that keeps several records in a ring, so both ends copy at once. */
  static int maxBody(int ringSize) {
    return Math.min(MAX_BODY, ringSize / 4 - 2 * BODY);
  }
}
