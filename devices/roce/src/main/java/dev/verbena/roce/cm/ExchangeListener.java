package dev.verbena.roce.cm;

import dev.verbena.roce.wire.UdpAddress;
import java.time.Duration;

/**
 * The connection that an {@link Exchange} is held for. Events are delivered without the manager's
 * lock, so some may come just after its own close.
 */
public interface ExchangeListener {
  /** The peer has accepted, and takes packets at the address. */
  void accepted(Offer offer, UdpAddress peer);

  /** The peer has had this end's acceptance. */
  void confirmed();

  void rejected(Rejection rejection);

  void disconnected(byte[] privateData);

  /** The peer is no longer there, as the clause says. */
  void lost(String how);

  /** Runs a task later. Called under the manager's lock, after the connection's end too. */
  void schedule(Duration delay, Runnable task);
}
