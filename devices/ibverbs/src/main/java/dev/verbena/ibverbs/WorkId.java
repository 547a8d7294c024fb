package dev.verbena.ibverbs;

/**
 * The id that the card knows a request by: its kind, and where its record is. The user's id stays
 * in the record, since the card gives nothing else back with a failure, not even the operation.
 */
final class WorkId {
  static final int SEND = 0;
  static final int RECEIVE = 1;
  static final int BIND = 2;

  private WorkId() {}

  static long of(int kind, long position) {
    return position << 2 | kind;
  }

  static int kind(long workId) {
    return (int) workId & 3;
  }

  static long position(long workId) {
    return workId >>> 2;
  }
}
