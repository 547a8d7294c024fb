package dev.verbena.soft;

/**
 * Where the thread that waits on a completion queue sleeps, so that its peers wake that very
 * thread. Only that thread calls it, except for {@link #wakeUp}.
 */
public interface DeviceSleeper {
  /** Starts a sleep that no connection has joined yet. Returns false if the thread must park. */
  boolean begin();

  /** Blocks until a peer acts, the time is up, an interrupt or a wake-up since {@link #begin}. */
  void sleep(long timeoutNs);

  /** Any thread may call it, at any time. */
  void wakeUp();

  /** Follows each {@link #begin} that returned true. */
  default void end() {}
}
