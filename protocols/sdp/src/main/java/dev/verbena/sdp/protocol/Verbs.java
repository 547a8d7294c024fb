package dev.verbena.sdp.protocol;

/** What the protocol asks of a reliable connection. Memory is named by {@link Layout}'s blocks. */
public interface Verbs {
  /** Posts a receive, to be answered with {@link Protocol#received}. */
  void receive(int buffer, int block, int offset, int length);

  /**
   * Posts a send. If it is signalled, it is to be answered with {@link Protocol#completed}. If it
   * is batched, it may be held back until the next that is not, or until {@link #submit}.
   */
  void send(long number, int block, int offset, int length, boolean signalled, boolean batched);

  /** Starts the sends that were held back. */
  void submit();

  /** Asks for a block, to be answered later with {@link Protocol#allocated}. */
  void allocate(int block, int size);

  /** Frees a block that no request names any more. */
  void free(int block);

  /** Returns the time, from any origin. */
  long nowNs();
}
