package dev.verbena.dat;

import java.time.Duration;
import java.util.Optional;

/** A consumer notification object (CNO), with which a thread waits on many dispatchers. */
public interface NotificationObject extends Handle {
  /**
   * Waits until one of its enabled dispatchers has an event and no waiter of its own, and returns
   * it. Several take turns. Any number of threads may wait; another may have taken the event by the
   * time that one dequeues.
   *
   * @return nothing if the time ran out
   * @throws DatException if the object is freed
   */
  Optional<EventDispatcher> await(Duration timeout) throws InterruptedException;
}
