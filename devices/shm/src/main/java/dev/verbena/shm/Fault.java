package dev.verbena.shm;

import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import dev.verbena.core.spi.Failures;
import dev.verbena.soft.ReceiveSlot;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/**
 * Ends a connection. It unwinds to the connection before anything is unmapped, so no code goes on
 * running over memory that has gone.
 */
final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What the peer is told. */
  final int ending;

  /** What is done at this end. */
  final transient Consumer<ShmConnection> effect;

  private Fault(int ending, Consumer<ShmConnection> effect) {
    super(null, null, false, false);
    this.ending = ending;
    this.effect = effect;
  }

  /** The oldest unfinished request of this end fails. */
  static Fault ofSend(Status status) {
    return new Fault(Ending.of(Ending.MY_REQUEST, status), here -> here.failSend(status));
  }

  /** The peer's request is refused. */
  static Fault refusing(Status status) {
    return new Fault(
        Ending.of(Ending.YOUR_REQUEST, status),
        here -> here.terminate(Failures.peerRequestFailed(here.remoteAddress(), status)));
  }

  /** A receive fails, and with it the peer's send. */
  static Fault ofReceive(ReceiveSlot receive, Status status, Status senderStatus) {
    return new Fault(
        Ending.of(Ending.YOUR_REQUEST, senderStatus), here -> here.failReceive(receive, status));
  }

  static Fault ofProtocol(String what) {
    return new Fault(
        Ending.FAILED, here -> here.terminate(Failures.protocolError(here.remoteAddress(), what)));
  }

  static Fault of(RdmaException cause) {
    return new Fault(Ending.FAILED, here -> here.terminate(cause));
  }

  static Fault peerDied() {
    return new Fault(
        Ending.FAILED,
        here ->
            here.terminate(
                Failures.peerLost(
                    here.remoteAddress(), "its process ended without disconnecting")));
  }

  /** The peer has ended, for the reason in its send area. */
  static Fault peerEnded(int ending) {
    return new Fault(Ending.ORDERLY, here -> follow(here, ending));
  }

  private static void follow(ShmConnection here, int ending) {
    InetSocketAddress peer = here.remoteAddress();
    boolean unfinished = here.sends().hasInFlight() || here.sends().hasUnstarted();
    int kind = Ending.kind(ending);
    if (kind == Ending.ORDERLY) {
      here.terminate(null);
    } else if (kind == Ending.YOUR_REQUEST && unfinished) {
      here.failSend(Ending.status(ending));
    } else if (kind == Ending.MY_REQUEST) {
      here.terminate(Failures.peerRequestFailed(peer, Ending.status(ending)));
    } else {
      here.terminate(Failures.peerLost(peer, "the connection failed at its end, which says why"));
    }
  }
}
