package dev.verbena.rds.engine;

/** One connection, as the engine sends on it. No call blocks or calls back. */
public interface Link {
  /** What {@link #write} returns when it wrote nothing. */
  int FULL = -1;

  /**
   * Writes the next part of a message, with whatever header the carrier wants before it.
   *
   * @param position where the message starts in the ring
   * @param offset how much of it has been written
   * @return how many of the message's bytes were taken, 0 only if it has none; or {@link #FULL}
   */
  int write(Header header, ByteRing ring, long position, int offset);

  /** Starts an RDMA operation, or returns false if there is no room. They finish in order. */
  boolean start(Transfer transfer);

  /** Holds the next write until the operations before it have finished. */
  void fence();

  /** Sends what was held back to be sent together. */
  void flush();

  /** Returns whether Linux acknowledges messages on this carrier. On TCP it does not. */
  boolean carriesAcknowledgements();
}
