package dev.verbena.core;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;

/**
 * Takes connection requests at an address. Any thread may call any method. Closing it refuses the
 * requests not yet taken, and leaves connections alone.
 */
public interface Listener extends Notifier, AutoCloseable {
  /** Returns the address, with the port that was picked. */
  InetSocketAddress address();

  /** Takes the next request, if one is waiting. */
  Optional<ConnectionRequest> poll();

  /**
   * Waits for the next request, and returns nothing if the time runs out.
   *
   * @throws RdmaException if the listener is closed
   */
  Optional<ConnectionRequest> await(Duration timeout) throws InterruptedException;

  /**
   * Waits for the next request and accepts it, each for at most the options' timeout.
   *
   * @throws RdmaException if the time runs out
   */
  Connection accept(ConnectionOptions options) throws InterruptedException;

  @Override
  void close();
}
