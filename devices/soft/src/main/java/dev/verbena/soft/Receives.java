package dev.verbena.soft;

import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractQueuePair;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.core.spi.SendRequest;
import org.jspecify.annotations.Nullable;

/**
 * The receives that one connection's messages go into, its own or shared, and their completions
 * until they are polled. Not thread-safe.
 */
public abstract sealed class Receives permits OwnReceives, SharedReceives {
  private boolean urgent;

  Receives() {}

  /** Returns the receive for the arriving message, the same until it ends, or null if none is. */
  public abstract @Nullable ReceiveSlot current();

  /**
   * Completes the {@link #current} receive.
   *
   * @param byWrite whether a write with immediate data used it, and not a send
   * @param flags any of {@link SendRequest}'s SOLICITED, IMMEDIATE and INVALIDATE
   */
  public final void succeed(ReceiveSlot current, boolean byWrite, long length, int flags, int tag) {
    current.succeed(byWrite, length, flags, tag);
    if ((flags & SendRequest.SOLICITED) != 0) {
      urgent = true;
    }
    advance(current);
  }

  /** Fails the {@link #current} receive. The connection must end next. */
  public final void fail(ReceiveSlot current, Status status) {
    current.fail(status);
    urgent = true;
    advance(current);
  }

  /** Flushes the receives that belong to this connection. */
  public abstract void flush();

  public abstract boolean hasCompletions();

  /** Moves completions into a batch, as far as it has room, and frees their places. */
  public final void harvest(AbstractQueuePair owner, CompletionBatch batch) {
    report(owner, batch);
    if (urgent && !hasCompletions()) {
      urgent = false;
    }
  }

  /** Returns whether a waiting completion is solicited or a failure. */
  final boolean isUrgent() {
    return urgent;
  }

  /** Returns about how many places of its own are taken. It needs no lock. */
  int used() {
    return 0;
  }

  abstract void advance(ReceiveSlot current);

  abstract void report(AbstractQueuePair owner, CompletionBatch batch);
}
