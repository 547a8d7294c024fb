package dev.verbena.iwarp.engine;

/**
 * What the two ends settled in MPA's setup.
 *
 * @param inbound how many reads and atomics the peer may have unanswered: this end's IRD
 * @param outbound how many this end may: its ORD
 */
public record StreamParameters(boolean crc, int inbound, int outbound, Opening opening) {
  /** This end's part in the first frame. RFC 6581 calls that frame "ready to receive". */
  public enum Opening {
    /** It connected, and may send at once. */
    SEND_FIRST,
    /** It connected, and starts with an empty write. */
    EMPTY_WRITE,
    /** It connected, starts with an empty read, and is established by the answer. */
    EMPTY_READ,
    /** It accepted, and is established by the peer's first frame. */
    AWAIT_READY,
    /** It accepted and is established, but may not send before the peer has (RFC 5044, 7.1.2). */
    AWAIT_MESSAGE
  }
}
