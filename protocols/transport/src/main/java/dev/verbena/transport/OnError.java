package dev.verbena.transport;

import dev.verbena.core.RdmaException;

/** Hears that an operation did not finish. Its connection has ended, and its data is free. */
@FunctionalInterface
public interface OnError<D extends Data> {
  /** Takes the failure, whose reason is {@code CLOSED} if one end simply disconnected. */
  void failed(Peer peer, D data, RdmaException failure);

  /** Returns a callback that does nothing, which leaves the cause to {@link Peer#failure}. */
  static OnError<Data> ignore() {
    return (_, _, _) -> {};
  }
}
