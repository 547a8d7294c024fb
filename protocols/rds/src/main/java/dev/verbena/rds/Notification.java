package dev.verbena.rds;

import dev.verbena.core.RdmaException;
import dev.verbena.rds.engine.Outcome;
import org.jspecify.annotations.Nullable;

/** How an RDMA operation ended. One is filled again and again, so nothing is allocated. */
public final class Notification {
  /** The statuses, in the order of Linux's numbers. */
  public enum Result {
    /** It was done. */
    SUCCESS,
    /** The peer refused the cookie, the range or the kind of access. */
    REMOTE_ERROR,
    /** It was cancelled before it started. */
    CANCELLED,
    /** The connection broke under it, so it may or may not have been done. */
    DROPPED,
    /** It failed at this end. */
    OTHER_ERROR
  }

  private static final Result[] RESULTS = Result.values();

  private long token;
  private int status;
  private @Nullable RdmaException failure;

  /** Makes an empty one. */
  public Notification() {}

  /** Returns the token that was given to {@link Rdma#notifying}. */
  public long token() {
    return token;
  }

  /** Returns how it ended. */
  public Result result() {
    return RESULTS[status];
  }

  /** Throws the cause and the remedy, unless it succeeded. */
  public void check() {
    if (failure != null) {
      throw failure;
    }
  }

  void fill(Outcome outcome) {
    token = outcome.token;
    status = outcome.status;
    failure = outcome.failure;
  }
}
