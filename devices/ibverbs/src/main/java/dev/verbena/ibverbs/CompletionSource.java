package dev.verbena.ibverbs;

import dev.verbena.core.spi.CompletionBatch;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what a completion queue takes from the card until the program polls for it. The queue calls
 * these methods holding its gate, which also guards the fields.
 */
abstract class CompletionSource {
  /** Whether it is in the queue's backlog, and who follows it there. */
  boolean listed;

  @Nullable CompletionSource next;

  /** Takes in a completion in C, of the request at this position. */
  abstract void complete(long position, long completion);

  /** Takes a completion straight to the batch, if it is the usual kind. Returns whether it was. */
  boolean pass(long position, long completion, CompletionBatch batch) {
    return false;
  }

  /** Hands over what is finished, in order, and returns whether that was all of it. */
  abstract boolean deliver(CompletionBatch batch);

  abstract boolean hasUndelivered();

  /** Says that the card will report no more. */
  abstract void abandon();
}
