package dev.verbena.transport;

/** Tells blocked threads that something has changed. Nobody holds its monitor for long. */
final class Signal {
  private long count;

  /** Read it before looking at what may change. */
  synchronized long count() {
    return count;
  }

  synchronized void raise() {
    count++;
    notifyAll();
  }

  /** Waits for a raise after the count that was seen. Returns false if the time runs out. */
  synchronized boolean await(long seen, Deadline deadline) throws InterruptedException {
    while (count == seen) {
      if (!deadline.waitOn(this)) {
        return false;
      }
    }
    return true;
  }
}
