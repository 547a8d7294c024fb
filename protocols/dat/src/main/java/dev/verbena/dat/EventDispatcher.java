package dev.verbena.dat;

import com.google.errorprone.annotations.CheckReturnValue;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A queue of events (EVD). Dequeuing and waiting run on the caller's thread, straight on the
 * device's queues. Completions are never dropped, however short the dispatcher is.
 */
public interface EventDispatcher extends Handle {
  /** Moves the next event into {@code event}, or returns false if there is none. */
  boolean dequeue(DatEvent event);

  /** Waits for one event; see {@link #await(Duration, int, DatEvent)}. */
  default boolean await(Duration timeout, DatEvent event) throws InterruptedException {
    return await(timeout, 1, event);
  }

  /**
   * Waits until there are {@code threshold} events, and moves the first into {@code event}. It
   * spins for some microseconds and then parks. One thread at a time may wait.
   *
   * @return false, having taken nothing, if the time ran out
   * @throws DatException if another thread waits, or the dispatcher is or becomes unwaitable or
   *     freed
   */
  boolean await(Duration timeout, int threshold, DatEvent event) throws InterruptedException;

  /** Returns how many events are queued, counting up to the length: {@code nmore} in C. */
  int pending();

  /** Queues an {@link EventNumber#SOFTWARE} event, or returns false if the dispatcher is full. */
  @CheckReturnValue
  boolean postSoftwareEvent(Object payload);

  /** Returns the length. */
  int length();

  /** Changes the length, which must hold the events that are queued. */
  void resize(int length);

  /** Sets the object that it notifies, or none. */
  void setNotificationObject(@Nullable NotificationObject object);

  /** Lets it notify that object, as it does at first, or stops it. */
  void setEnabled(boolean enabled);

  /** Allows waiting, as at first, or forbids it and throws the waiter out. */
  void setWaitable(boolean waitable);
}
