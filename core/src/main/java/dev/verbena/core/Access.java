package dev.verbena.core;

/** What peers may do with a region or a window, and how they address it. By default: nothing. */
public enum Access {
  /** Peers may read it. */
  REMOTE_READ,
  /** Peers may write it. */
  REMOTE_WRITE,
  /** Peers may run compare-and-swap and fetch-and-add on it. */
  REMOTE_ATOMIC,
  /**
   * Its first byte has the remote address 0 instead of its address in this process. Cards need such
   * a region to start on a page boundary, as allocated regions do.
   */
  ZERO_BASED
}
