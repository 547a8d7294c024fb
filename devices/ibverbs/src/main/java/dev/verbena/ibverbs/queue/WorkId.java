package dev.verbena.ibverbs.queue;

/**
 * The id that the card knows a request by: its kind, and where its record is. The user's id stays
 * in the record, since the card gives nothing else back with a failure, not even the operation.
 */
public final class WorkId {
  public static final int SEND = 0;
  public static final int RECEIVE = 1;
  public static final int BIND = 2;
  public static final int PROBE = 3;

  private WorkId() {}

  public static long of(int kind, long position) {
    return position << 2 | kind;
  }

  public static int kind(long workId) {
    return (int) workId & 3;
  }

  static long position(long workId) {
    return workId >>> 2;
  }
}
