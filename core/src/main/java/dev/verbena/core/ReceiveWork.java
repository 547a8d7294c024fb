package dev.verbena.core;

import com.google.errorprone.annotations.CheckReturnValue;

/**
 * Builds a receive of several pieces or of none, or one of a batch. A flyweight: do not keep it.
 */
public interface ReceiveWork {
  /** Adds a piece. A message fills the pieces in order. */
  ReceiveWork data(Region region, long offset, long length);

  /**
   * Lets the device hold the receive back until one that is not batched or is refused, or until
   * {@link ReceiveQueue#submitReceives}.
   */
  ReceiveWork batched();

  /** Posts the receive. Returns false, having posted nothing, if the queue is full. */
  @CheckReturnValue
  boolean post();
}
