package dev.verbena.dat;

/** Whether an adapter takes a lock around each post. Every other call is always safe. */
public enum ThreadSafety {
  /** Several threads may post to one queue at once. */
  THREADSAFE,
  /** One thread at a time may post to each queue, which is faster. */
  NONTHREADSAFE
}
