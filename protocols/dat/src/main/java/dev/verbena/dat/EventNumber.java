package dev.verbena.dat;

/** What an event reports. */
public enum EventNumber {
  /** A send, a receive, a write or a read has ended. */
  DTO_COMPLETION,
  /** One of 2.0's extended transfers has ended: {@code DAT_IB_DTO_EVENT}. */
  EXTENSION_COMPLETION,
  /** A bind has ended. */
  RMR_BIND_COMPLETION,
  /** A peer asks to connect. */
  CONNECTION_REQUEST,
  /** The endpoint is connected. */
  CONNECTION_ESTABLISHED,
  /** The peer's program rejected the request. */
  CONNECTION_PEER_REJECTED,
  /** Nobody listens there, or the service point could not take the request. */
  CONNECTION_NON_PEER_REJECTED,
  /** The peer went away before the acceptance reached it. */
  CONNECTION_ACCEPT_COMPLETION_ERROR,
  /** One of the ends disconnected. */
  CONNECTION_DISCONNECTED,
  /** A transfer, the peer or the interface failed. */
  CONNECTION_BROKEN,
  /** The peer did not answer the request in time. */
  CONNECTION_TIMED_OUT,
  /** There is no path to the peer. */
  CONNECTION_UNREACHABLE,
  /** A dispatcher was full, and lost an event. */
  EVD_OVERFLOW,
  /** A device of the adapter failed for good. */
  IA_CATASTROPHIC,
  /** Another of the adapter's interfaces became the active one. */
  IA_FAILOVER,
  /** A shared receive queue fell below its watermark. */
  SRQ_LOW_WATERMARK,
  /** The program posted it. */
  SOFTWARE
}
