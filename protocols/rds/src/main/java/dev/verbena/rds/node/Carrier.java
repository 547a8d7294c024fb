package dev.verbena.rds.node;

import dev.verbena.core.Device;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Makes and takes a node's connections. Its calls are made under the node's lock, unless they say.
 */
public interface Carrier {
  /** Returns the device, or null for TCP. */
  @Nullable Device device();

  /**
   * Returns whether {@link #poll} finds arrivals by itself, and not only after a {@link #sleep}.
   */
  boolean anyThreadCanPoll();

  /** Starts to connect, and gives the remote its wire. */
  void dial(Remote remote) throws IOException;

  /** Takes what has arrived, if that needs no {@link #sleep}. Returns whether there was any. */
  boolean poll();

  /** Takes new connections. */
  void admit();

  /** Asks to be woken by the next arrival. Returns false if something has arrived already. */
  boolean arm();

  /** Waits for something to do. Only the node's thread calls it, without the lock. */
  void sleep(long nanos) throws IOException;

  /** Ends the present or the next sleep. Any thread may call it. */
  void wake();

  /** Stops listening and frees all. It is called without the lock. */
  void close();
}
