package dev.verbena.core;

import java.net.InetSocketAddress;

/**
 * A port on which the device answers {@linkplain DatagramEndpoint#lookUp lookups} for an endpoint,
 * until this is closed. These ports are apart from those of listeners. Any thread may use it.
 */
public interface Advertisement extends AutoCloseable {
  /** Returns the address, with the port that was picked. */
  InetSocketAddress address();

  @Override
  void close();
}
