package dev.verbena.runtime;

/** How an {@link EventLoop} sleeps on its file descriptors. */
public interface Poller {
  /** The timeout that waits until something is ready or {@link #wake} is called. */
  long FOREVER = Long.MAX_VALUE;

  /** Waits for about the given time at most, which may be 0, and handles whatever is ready. */
  void await(long timeoutNs);

  /** Ends the current or the next wait. Any thread may call it, after the close too. */
  void wake();

  /** Frees the descriptors. The loop's thread calls it last. */
  void close();

  /** Rounds a timeout up to the milliseconds that epoll takes, where -1 is for ever. */
  static int millis(long timeoutNs) {
    return timeoutNs == FOREVER
        ? -1
        : Math.clamp(Math.ceilDiv(timeoutNs, 1_000_000), 0, Integer.MAX_VALUE);
  }
}
