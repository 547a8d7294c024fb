package dev.verbena.rds.node;

import dev.verbena.core.Device;
import dev.verbena.runtime.WorkSource;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Makes and takes a node's connections. Its calls are made under the node's lock, unless they say.
 */
public interface Carrier {
  /** Returns the device, or null for TCP. */
  @Nullable Device device();

  /** Starts to connect, and gives the remote its wire. */
  void dial(Remote remote) throws IOException;

  /** Returns what takes arrivals. Only its poll is called under the lock. */
  WorkSource source();

  /** Takes new connections. */
  void admit();

  /** Stops listening and frees all. It is called without the lock. */
  void close();
}
