package dev.verbena.core;

/** A running total, kept for each queue pair and for its device. A device may leave some at 0. */
public enum Counter {
  /** Sends posted. */
  SENDS,
  /** Bytes in the sends posted. */
  BYTES_SENT,
  /** Writes posted. */
  WRITES,
  /** Bytes in the writes posted. */
  BYTES_WRITTEN,
  /** Reads posted. */
  READS,
  /** Bytes in the reads posted. */
  BYTES_READ,
  /** Atomics posted. */
  ATOMICS,
  /** Successful receive completions polled. */
  RECEIVES,
  /** Bytes in the successful receive completions polled. */
  BYTES_RECEIVED,
  /** Completions polled that failed for a reason of their own. */
  FAILURES,
  /** Completions polled that were {@linkplain Status#FLUSHED flushed}. */
  FLUSHES,
  /** Posts to the send queue that were refused because it was full. */
  SEND_QUEUE_FULL,
  /** Messages that arrived before a receive was posted for them. Datagrams may be lost so. */
  RECEIVER_NOT_READY,
  /** Bytes of bulk data that took a slower way, with an extra copy. */
  BYTES_STAGED,
  /** Packets sent again because they, or the answers to them, seemed lost. */
  PACKETS_RESENT,
  /** Packets dropped for a bad CRC, key, queue pair, source or shape. Only the device counts. */
  PACKETS_DROPPED,
  /** System calls made to wake a sleeping peer. */
  WAKEUPS
}
