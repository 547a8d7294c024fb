package dev.verbena.core;

/** The largest value that a device takes for something. See {@link Device#limit}. */
public enum Limit {
  /** Bytes in one request. */
  MESSAGE_SIZE,
  /** Bytes in one region. */
  REGION_SIZE,
  /** Requests in a send, receive or shared receive queue. */
  QUEUE_DEPTH,
  /** Capacity of a completion queue. */
  COMPLETION_QUEUE_CAPACITY,
  /** Pieces that a request gathers from or scatters to. */
  PIECES,
  /** Pieces that a read scatters to. */
  READ_PIECES,
  /** Bytes of {@linkplain Work#inline inline} data. */
  INLINE_SIZE,
  /** Reads and atomics that are on the wire at once for one connection; more wait their turn. */
  READS_IN_FLIGHT,
  /**
   * Bytes of private data in a connection request. With a {@linkplain
   * ConnectionOptions#servicePrefix(long) service prefix} of its own it may have 36 more, in the
   * place of the IP header.
   */
  CONNECT_PRIVATE_DATA,
  /** Bytes of private data in an acceptance. */
  ACCEPT_PRIVATE_DATA,
  /** Bytes of private data in a rejection. */
  REJECT_PRIVATE_DATA,
  /** Interrupt vectors that completion queues can be spread over. Software devices have one. */
  COMPLETION_VECTORS
}
