package dev.verbena.sdp.protocol;

/** What the protocol asks of a reliable connection. Offsets are into the protocol's memory. */
public interface Verbs {
  /** Posts a receive, to be answered with {@link Protocol#received}. */
  void receive(int buffer, int offset, int length);

  /**
   * Posts a send. If it is signalled, it is to be answered with {@link Protocol#completed}. If it
   * is batched, it may be held back until the next that is not, or until {@link #submit}.
   */
  void send(long number, int offset, int length, boolean signalled, boolean batched);

  /** Starts the sends that were held back. */
  void submit();
}
