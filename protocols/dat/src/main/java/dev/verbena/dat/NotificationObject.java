package dev.verbena.dat;

import java.time.Duration;
import java.util.Optional;

/** A consumer notification object (CNO), with which one thread waits on many dispatchers. */
public interface NotificationObject extends Handle {
  /**
   * Waits until one of its enabled dispatchers has an event and no waiter of its own, and returns
   * it. Several take turns. One thread at a time may wait.
   *
   * @return nothing if the time ran out
   * @throws DatException if another thread waits, or the object is freed
   */
  Optional<EventDispatcher> await(Duration timeout) throws InterruptedException;
}
