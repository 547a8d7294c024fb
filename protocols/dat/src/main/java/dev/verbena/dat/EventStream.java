package dev.verbena.dat;

/** A kind of event that a dispatcher takes: {@code DAT_EVD_*_FLAG}. */
public enum EventStream {
  /** The program's own. */
  SOFTWARE,
  /** Connection requests. */
  CONNECTION_REQUEST,
  /** Completions of transfers. */
  DTO,
  /** An endpoint's connecting and disconnecting. */
  CONNECTION,
  /** Completions of binds. */
  RMR_BIND,
  /** The adapter's own. Only {@link InterfaceAdapter#asyncEvents} gets them. */
  ASYNC
}
