package dev.verbena.rds;

/** What the holder of a cookie may do. A mapping with none is only for this end's operations. */
public enum MapFlag {
  /** Read the memory. */
  READ,
  /** Write to it. */
  WRITE,
  /** Run atomics on it. */
  ATOMIC,
  /** The cookie ends when the message that goes with an operation on it reaches the socket. */
  USE_ONCE
}
