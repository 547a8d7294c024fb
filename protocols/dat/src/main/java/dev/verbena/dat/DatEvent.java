package dev.verbena.dat;

import dev.verbena.dat.provider.EventSlot;
import java.util.Optional;

/**
 * Holds one event at a time: a dispatcher fills it, and the program reads it. Make one for each
 * thread, and reuse it. Asking for something that the event does not have throws {@link
 * DatException}.
 */
public interface DatEvent {
  /** Makes an empty one. */
  static DatEvent create() {
    return new EventSlot();
  }

  /** Returns what it reports. */
  EventNumber number();

  /** Returns the endpoint of a completion or a connection event. */
  Endpoint endpoint();

  /** Returns the cookie of a transfer or a bind. */
  long cookie();

  /** Returns how a transfer or a bind ended. */
  DtoStatus status();

  /** Returns the kind of transfer. */
  DtoType type();

  /** Returns the bytes that a transfer moved; 0 if it failed. */
  long length();

  /** Returns the request of a {@link EventNumber#CONNECTION_REQUEST}. */
  ConnectionRequest request();

  /** Returns what the peer accepted or rejected with, else nothing. It may be padded with zeros. */
  byte[] privateData();

  /** Returns what it is about: an endpoint, a request, a remote region, a queue or the adapter. */
  Handle handle();

  /** Returns what a {@link EventNumber#SOFTWARE} event was posted with. */
  Object payload();

  /** Returns the cause and the remedy, if it reports a failure. */
  Optional<DatException> failure();

  /** Throws the {@link #failure}, if there is one. */
  void check();
}
