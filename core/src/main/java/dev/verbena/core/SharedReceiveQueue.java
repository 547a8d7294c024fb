package dev.verbena.core;

/**
 * Receives for many connections, so that memory grows with the traffic and not with their number.
 * Each completes on the connection that used it; one that ends leaves the rest for the others.
 *
 * <p>Closing the queue closes its connections. Receives that none had taken have nowhere to
 * complete, and are dropped.
 */
public interface SharedReceiveQueue extends ReceiveQueue, AutoCloseable {
  /** Returns the domain that the queue belongs to. */
  Domain domain();

  /** Returns how many receives it holds at most, counting completed ones not yet polled. */
  int depth();

  /** Asks for one {@link Event.Kind#RECEIVES_LOW} when a message leaves fewer than this posted. */
  void notifyBelow(int receives);

  @Override
  void close();
}
