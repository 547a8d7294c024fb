package dev.verbena.soft;

import dev.verbena.core.spi.AbstractCompletionQueue;
import dev.verbena.core.spi.AbstractQueuePair;
import dev.verbena.core.spi.CompletionBatch;
import org.jspecify.annotations.Nullable;

/** Joins a queue pair's send queue, its receives or both to one completion queue. */
final class Feed {
  /** The completion queue does not know that the feed has anything. */
  static final int AWAY = 0;

  /** The feed waits for the next poll to pick it up. */
  static final int QUEUED = 1;

  /** Every poll visits the feed, so it need not announce anything. */
  static final int POLLED = 2;

  static final long FOR_EVER = Long.MAX_VALUE;

  private static final int VISITS_PER_CLOCK_READ = 256;

  final Driver driver;
  final SoftCompletionQueue queue;
  private final AbstractQueuePair owner;
  private final @Nullable SendQueue sends;
  private final @Nullable Receives receives;

  // Guarded by the driver's lock.
  int place = AWAY;
  int idleVisits;

  /** A connection that has only been made is not worth polling beside others. */
  private boolean unused = true;

  private long idleSinceNs;

  Feed(
      Driver driver,
      AbstractCompletionQueue queue,
      @Nullable SendQueue sends,
      @Nullable Receives receives) {
    this.driver = driver;
    this.owner = driver.owner();
    this.queue = (SoftCompletionQueue) queue;
    this.sends = sends;
    this.receives = receives;
    this.queue.checkNotNeglected();
  }

  boolean hasCompletions() {
    return (sends != null && sends.hasCompletions())
        || (receives != null && receives.hasCompletions());
  }

  void harvest(CompletionBatch batch) {
    unused = false;
    if (sends != null && sends.hasCompletions()) {
      sends.harvest(owner, batch);
    }
    if (receives != null && receives.hasCompletions()) {
      receives.harvest(owner, batch);
    }
  }

  /** Counts a visit that found nothing to do, and returns whether to go on visiting. */
  boolean mayIdle(long patienceNs) {
    if (patienceNs != FOR_EVER && unused) {
      return false;
    } else if (patienceNs == FOR_EVER || ++idleVisits % VISITS_PER_CLOCK_READ != 0) {
      return true;
    }
    long nowNs = System.nanoTime();
    if (idleVisits == VISITS_PER_CLOCK_READ) {
      idleSinceNs = nowNs;
    }
    return nowNs - idleSinceNs < patienceNs;
  }

  /** Asks to be visited by the next poll. */
  void volunteer() {
    if (place == AWAY) {
      place = QUEUED;
      queue.enqueue(this);
    }
  }

  /** Makes waiting completions known, and returns whether the queue's sleeper must be woken. */
  boolean announce() {
    if (place == POLLED || !hasCompletions()) {
      return false;
    }
    volunteer();
    return queue.takeAlarm(
        (sends != null && sends.hasFailure()) || (receives != null && receives.isUrgent()));
  }

  /** Leaves the queue if there is nothing more to say, so that it does not keep the connection. */
  void retire() {
    if (place == QUEUED && !hasCompletions() && queue.dequeue(this)) {
      place = AWAY;
    }
  }
}
