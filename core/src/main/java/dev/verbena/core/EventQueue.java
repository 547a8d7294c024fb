package dev.verbena.core;

import java.time.Duration;
import java.util.Optional;

/** One subscriber's view of a device's events, in order. Any thread may call any method. */
public interface EventQueue extends Notifier, AutoCloseable {
  /** Takes the next event, if one is waiting. */
  Optional<Event> poll();

  /**
   * Waits for the next event, and returns nothing if the time runs out.
   *
   * @throws RdmaException if the queue is closed and empty
   */
  Optional<Event> await(Duration timeout) throws InterruptedException;

  /** Returns how many events were dropped because the queue was full. */
  long dropped();

  @Override
  void close();
}
