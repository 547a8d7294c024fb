package dev.verbena.roce.cm;

/**
 * A request for a connection.
 *
 * @param sourcePort the caller's port, or 0. It travels as the queue key, which a reliable
 *     connection does not use, for the sake of services that have no IP header.
 */
public record Request(long serviceId, int mtu, int sourcePort, Path path, Offer offer) {
  /** The room for private data. */
  public static final int PRIVATE_BYTES = 92;
}
