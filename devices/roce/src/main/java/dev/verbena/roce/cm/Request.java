package dev.verbena.roce.cm;

import dev.verbena.core.ConnectionOptions;
import java.util.concurrent.TimeUnit;

/**
 * A request for a connection.
 *
 * @param sourcePort the caller's port, or 0. It travels as the queue key, which a reliable
 *     connection does not use, for the sake of services that have no IP header.
 */
public record Request(long serviceId, int mtu, int sourcePort, Offer offer, Path path) {
  /** The room for private data. */
  public static final int PRIVATE_BYTES = 92;

  /**
   * What the peer is asked to use for its own packets.
   *
   * @param ackTimeout is 4.096 microseconds times 2 to this power
   */
  public record Path(int trafficClass, int serviceLevel, int ackTimeout) {
    public static Path of(ConnectionOptions options) {
      long units = Math.ceilDiv(TimeUnit.NANOSECONDS.convert(options.ackTimeout()), 4096);
      return new Path(
          options.trafficClass(),
          options.serviceLevel(),
          Math.clamp(Long.SIZE - Long.numberOfLeadingZeros(units - 1), 1, 31));
    }
  }
}
