package dev.verbena.core;

/** The kind of request that a completion reports. */
public enum Operation {
  /** A send, with or without immediate data or an invalidation. */
  SEND,
  /** An RDMA write, with or without immediate data. */
  WRITE,
  /** An RDMA read. */
  READ,
  /** An atomic compare-and-swap. */
  COMPARE_AND_SWAP,
  /** An atomic fetch-and-add. */
  FETCH_AND_ADD,
  /** A receive that took the peer's send, or that failed. */
  RECEIVE,
  /** A receive used up by the peer's write with immediate data. Its buffer is untouched. */
  RECEIVE_WRITE
}
