package dev.verbena.core;

import com.google.errorprone.annotations.CheckReturnValue;

/** Takes the buffers that messages arrive in, used in order. One thread at a time may post. */
public interface ReceiveQueue {
  /** Posts a receive. Returns false, having posted nothing, if the queue is full. */
  @CheckReturnValue
  default boolean receive(long id, Region region, long offset, long length) {
    return receiveWork(id).data(region, offset, length).post();
  }

  /** Posts a receive into a whole region. */
  @CheckReturnValue
  default boolean receive(long id, Region region) {
    return receive(id, region, 0, region.size());
  }

  /** Starts a receive whose completion will carry {@code id}. */
  ReceiveWork receiveWork(long id);

  /** Hands the device the receives that {@link ReceiveWork#batched} held back. */
  void submitReceives();
}
