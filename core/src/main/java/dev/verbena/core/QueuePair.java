package dev.verbena.core;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A send queue and a receive queue: what a {@link Connection} and a {@link DatagramEndpoint} have
 * in common. One thread at a time may use each queue. Any thread may call the other methods.
 */
public interface QueuePair extends ReceiveQueue, AutoCloseable {
  /** Starts the requests that were held back as part of a batch. */
  void submit();

  /**
   * Returns the one queue where sends and receives complete.
   *
   * @throws IllegalStateException if the options gave each its own
   */
  CompletionQueue completions();

  /** Returns where the send queue's requests complete. */
  CompletionQueue sendCompletions();

  /** Returns where receives complete. */
  CompletionQueue receiveCompletions();

  /** Returns the domain whose regions its requests, and a connection's peer, can use. */
  Domain domain();

  /** Keeps an object with it, to be found again from a completion or an event. */
  void attach(@Nullable Object attachment);

  /** Returns the object attached. */
  @Nullable Object attachment();

  /** Returns one of its counters. */
  long count(Counter counter);

  /** Returns the failure that stopped it, if one has. */
  Optional<RdmaException> failure();

  /** Stops and frees it. What it flushes can still be polled. */
  @Override
  void close();
}
