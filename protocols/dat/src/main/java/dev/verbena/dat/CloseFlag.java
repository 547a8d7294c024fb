package dev.verbena.dat;

/** How to disconnect. */
public enum CloseFlag {
  /** At once. Unfinished requests are flushed. */
  ABRUPT,
  /** Once the requests posted have finished, or else after 30 seconds. */
  GRACEFUL
}
