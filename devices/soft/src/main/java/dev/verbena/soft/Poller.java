package dev.verbena.soft;

/** How a device's progress thread sleeps on its descriptors. */
public interface Poller {
  /** The timeout that waits until something is ready or {@link #wake} is called. */
  int FOREVER = -1;

  /** Waits at most the given time, which may be 0, and handles whatever is ready. */
  void await(int timeoutMs);

  /** Ends the current or the next wait. Any thread may call it, after the close too. */
  void wake();

  /** Frees the descriptors. The progress thread calls it last. */
  void close();
}
