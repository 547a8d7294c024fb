package dev.verbena.transport;

/** Hears that an operation has finished, so that its data is the program's again. */
@FunctionalInterface
public interface OnSuccess<D extends Data> {
  /** Takes the peer and the data that the operation was started with. */
  void succeeded(Peer peer, D data);

  /** Returns a callback that does nothing. */
  static OnSuccess<Data> ignore() {
    return (_, _) -> {};
  }
}
