package dev.verbena.core;

import com.google.errorprone.annotations.CheckReturnValue;

/**
 * Builds a receive of several pieces or of none, one of a batch, or a burst. A flyweight: do not
 * keep it.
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

  /**
   * Posts a burst of receives, so that one buffer takes many messages at fixed strides. Receive
   * {@code i}, from 0, has this receive's id plus {@code i}, and its data lies {@code i * stride}
   * bytes after the data named, which must be one piece or none.
   *
   * <p>Each takes a place in the queue and one message, and has a completion of its own, whose id
   * says where the message lies. A message never runs on into the next stride.
   *
   * @return how many were posted, from the first on; fewer than {@code count} if the queue is full
   */
  @CheckReturnValue
  int postBurst(int count, long stride);
}
