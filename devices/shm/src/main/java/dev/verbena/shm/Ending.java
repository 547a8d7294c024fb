package dev.verbena.shm;

import dev.verbena.core.Status;

/** How an end tells its peer why it ended: a kind in the low byte, and a status above it. */
final class Ending {
  /** The program disconnected. */
  static final int ORDERLY = 1;

  /** The oldest request that this end has not acknowledged fails with the status. */
  static final int YOUR_REQUEST = 2;

  /** One of this end's own requests failed with the status. */
  static final int MY_REQUEST = 3;

  /** Anything else. */
  static final int FAILED = 4;

  private Ending() {}

  static int of(int kind, Status status) {
    return kind | status.ordinal() << 8;
  }

  static int kind(int ending) {
    return ending & 0xff;
  }

  /** Returns a failure, whatever the peer wrote. */
  static Status status(int ending) {
    int ordinal = ending >>> 8;
    Status[] all = Status.values();
    return ordinal > 0 && ordinal < all.length ? all[ordinal] : Status.BAD_RESPONSE;
  }
}
