package dev.verbena.runtime;

/**
 * What a {@link SharedPoller} runs. It calls these methods on one thread at a time, except for
 * {@link #wakeUp}.
 */
public interface WorkSource {
  /** Does a bounded amount of the waiting work without blocking, and returns whether it did any. */
  boolean poll();

  /** Blocks until there may be work, the time is up, an interrupt or a {@link #wakeUp}. */
  void await(long timeoutNs);

  /** Ends the current or the next {@link #await}. Any thread may call it. */
  void wakeUp();

  /**
   * Asks for one call when there is work. Returns false if there is already. A source whose
   * background is a thread of its own is never armed.
   */
  default boolean arm(Runnable callback) {
    throw new UnsupportedOperationException();
  }

  /** Says that threads poll again, so that the call would be wasted. */
  default void disarm() {}

  /** Returns a hint that an application thread is at work on it without polling. */
  default boolean isInUse() {
    return false;
  }
}
