package dev.verbena.transport.messenger;

import dev.verbena.core.Access;
import dev.verbena.core.RdmaException;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.RemoteBuffer;

/** What the two halves of a messenger need of their connection. Its callbacks run in the poll. */
public interface FrameChannel {
  /** Posts a receive for a frame. Once the connection has ended, this does nothing. */
  void receive(Buffer frame);

  /** Sends a message's frame. */
  void send(Buffer frame);

  /** Sends a credit frame. Once the connection has ended, this does nothing. */
  void sendCredit(Buffer frame);

  /** Reads a large message. Once the connection has ended, this does nothing. */
  void fetch(Buffer into, RemoteBuffer from);

  Buffer allocate(long size, Access... access);

  RemoteBuffer locate(Buffer buffer);

  void abort(RdmaException cause);
}
