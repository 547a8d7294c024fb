package dev.verbena.core;

import com.google.errorprone.annotations.CheckReturnValue;
import java.lang.foreign.MemorySegment;

/**
 * Builds and posts one datagram, on the same terms as {@link Work}.
 *
 * <pre>{@code
 * endpoint.work(id).data(buffer, 0, length).send(destination);
 * }</pre>
 *
 * <p>This is a flyweight that its endpoint reuses: do not keep it.
 */
public interface DatagramWork {
  /** Adds a piece of local memory. Call it again to gather, or never for no data. */
  DatagramWork data(Region region, long offset, long length);

  /** Adds a whole region. */
  default DatagramWork data(Region region) {
    return data(region, 0, region.size());
  }

  /** As {@link Work#inline}. */
  DatagramWork inline(MemorySegment memory, long offset, long length);

  /** As {@link Work#unsignalled}. */
  DatagramWork unsignalled();

  /** As {@link Work#solicited}. */
  DatagramWork solicited();

  /** As {@link Work#batched}. A batch may have several destinations. */
  DatagramWork batched();

  /**
   * Sends the data. Returns false, having posted nothing, if the send queue is full.
   *
   * @throws RdmaException if it is more than {@link DatagramEndpoint#maxMessage}
   */
  @CheckReturnValue
  boolean send(Destination destination);

  /** Sends, and puts 32 bits into the receiver's completion. */
  @CheckReturnValue
  boolean sendWithImmediate(Destination destination, int immediate);
}
