package dev.verbena.roce.cm;

import dev.verbena.roce.wire.UdpAddress;
import java.time.Duration;

/**
 * The connection that an {@link Exchange} is held for. It hears the news outside the manager's
 * lock, and so may hear some just after its own close.
 */
public interface Party {
  /** The peer has accepted, and takes packets at the address. */
  void accepted(Offer offer, UdpAddress peer);

  /** The peer has had this end's acceptance. */
  void confirmed();

  void rejected(Rejection rejection);

  void disconnected(byte[] privateData);

  /** The peer is no longer there, as the clause says. */
  void lost(String how);

  /** Runs a task later. Called under the manager's lock, after the party's end too. */
  void schedule(Duration delay, Runnable task);
}
