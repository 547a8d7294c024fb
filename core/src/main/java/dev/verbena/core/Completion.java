package dev.verbena.core;

import java.util.Optional;

/** The end of one request. A flyweight: it is valid only until its handler returns or polls. */
public interface Completion {
  /** Returns the id that the request was posted with. */
  long id();

  /** Returns the connection or the datagram endpoint that it ran on. */
  QueuePair queuePair();

  /**
   * Returns the connection that it ran on.
   *
   * @throws IllegalStateException if it ran on a datagram endpoint
   */
  Connection connection();

  /** Returns the kind of request. */
  Operation operation();

  /** Returns how it ended. */
  Status status();

  /** Returns whether it worked. */
  default boolean succeeded() {
    return status() == Status.SUCCESS;
  }

  /**
   * Returns the bytes sent, written, read or received; 0 if it failed. A received datagram's
   * include its {@link RouteHeader}.
   */
  long length();

  /** Returns the number of the queue pair that sent the received datagram, or else 0. */
  int sourceQueuePair();

  /**
   * Returns whether this is a received datagram whose {@link RouteHeader} is filled in. Within an
   * InfiniBand subnet a C program may send none; its place in the receive is then undefined.
   */
  boolean hasRouteHeader();

  /** Returns whether the received message carried immediate data. */
  boolean hasImmediate();

  /** Returns the immediate data, or 0. On the wire it is big-endian. */
  int immediate();

  /** Returns whether the received message invalidated a window's key. */
  boolean hasInvalidatedKey();

  /** Returns the key that was invalidated, or 0. */
  int invalidatedKey();

  /** Returns the card maker's own code for a failure, or 0. Software devices have none. */
  int vendorError();

  /** Returns the failure, naming the operation, the peer, the cause and the remedy. */
  Optional<RdmaException> failure();

  /** Throws the {@link #failure}, if there is one. */
  default void check() {
    if (!succeeded()) {
      throw failure().orElseThrow();
    }
  }
}
