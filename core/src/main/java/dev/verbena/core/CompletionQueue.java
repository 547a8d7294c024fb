package dev.verbena.core;

import java.time.Duration;
import java.util.function.Consumer;

/**
 * Where requests report their end. Those of one send queue, or one receive queue, come in the order
 * of posting. There are three ways to wait: spin on {@link #poll}, block in {@link #await}, or
 * {@linkplain #arm arm} the queue from an event loop.
 *
 * <p>One thread at a time may poll, await or arm; it need not be the one that posts. Handlers run
 * on that thread, and may post. If a handler throws, the exception reaches the caller and later
 * completions stay queued.
 *
 * <p>Closing the queue closes its connections. What they flush can still be polled.
 */
public interface CompletionQueue extends Notifier, AutoCloseable {
  /** Hands over some of the waiting completions without blocking, and returns how many. */
  default int poll(Consumer<? super Completion> handler) {
    return poll(Integer.MAX_VALUE, handler);
  }

  /** As {@link #poll(Consumer)}, but hands over at most {@code max}. */
  int poll(int max, Consumer<? super Completion> handler);

  /**
   * Waits until there are completions and hands over some. It spins for some microseconds and then
   * parks, which frees a virtual thread's carrier.
   *
   * @return how many were handed over; 0 if the time ran out
   * @throws RdmaException if the queue is closed and empty
   */
  default int await(Duration timeout, Consumer<? super Completion> handler)
      throws InterruptedException {
    return await(timeout, Integer.MAX_VALUE, handler);
  }

  /** As {@link #await(Duration, Consumer)}, but hands over at most {@code max}. */
  int await(Duration timeout, int max, Consumer<? super Completion> handler)
      throws InterruptedException;

  /**
   * As {@link #arm}, but only a {@linkplain Work#solicited solicited} message or a failure wakes.
   */
  boolean armSolicited();

  /** Returns the capacity that the queue was made with. */
  int capacity();

  @Override
  void close();
}
