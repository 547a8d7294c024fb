package dev.verbena.dat;

/** The kind of transfer that a completion reports. */
public enum DtoType {
  /** A send. */
  SEND,
  /** An RDMA write. */
  RDMA_WRITE,
  /** An RDMA read. */
  RDMA_READ,
  /** A receive. */
  RECEIVE,
  /** 2.0: a write with immediate data. If it fails, it is reported as a plain write. */
  RDMA_WRITE_IMMEDIATE,
  /** 2.0: a receive that brought immediate data. After a write, its buffer is untouched. */
  RECEIVE_IMMEDIATE,
  /** 2.0: a compare-and-swap. */
  COMPARE_AND_SWAP,
  /** 2.0: a fetch-and-add. */
  FETCH_AND_ADD
}
