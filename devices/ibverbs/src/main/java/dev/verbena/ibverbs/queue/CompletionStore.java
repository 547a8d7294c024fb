package dev.verbena.ibverbs.queue;

import dev.verbena.core.spi.CompletionBatch;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what a completion queue takes from the card until the program polls for it. The queue calls
 * these methods holding its lock, which also guards the fields.
 */
public abstract class CompletionStore {
  /** Whether it is in the queue's backlog, and who follows it there. */
  boolean listed;

  @Nullable CompletionStore next;

  /** Takes in a completion in C, of the request at this position. */
  public abstract void complete(long position, long completion);

  /** Takes a completion straight to the batch, if it is the usual kind. Returns whether it was. */
  public boolean pass(long position, long completion, CompletionBatch batch) {
    return false;
  }

  /** Hands over what is finished, if it keeps any, in order. Returns whether that was all. */
  public boolean deliver(CompletionBatch batch) {
    return true;
  }

  public boolean hasUndelivered() {
    return false;
  }

  /** Says that the card will report no more. */
  public abstract void abandon();
}
