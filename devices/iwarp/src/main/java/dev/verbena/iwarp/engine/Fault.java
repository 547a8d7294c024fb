package dev.verbena.iwarp.engine;

import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Status;
import dev.verbena.core.spi.Failures;
import dev.verbena.soft.ReceiveSlot;
import dev.verbena.soft.SendQueue;
import dev.verbena.soft.SoftConnection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Ends a connection. It unwinds the engine first, so that nothing runs on flushed queues. */
final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What the peer is told; null if it was the peer that ended. */
  final @Nullable Terminate reason;

  /** What is done at this end. */
  final transient Consumer<SoftConnection> effect;

  private Fault(@Nullable Terminate reason, Consumer<SoftConnection> effect) {
    super(null, null, false, false);
    this.reason = reason;
    this.effect = effect;
  }

  /** The peer's frame is refused. */
  static Fault refusing(Terminate reason) {
    Status status = reason.status;
    return status == null
        ? ofProtocol(reason)
        : new Fault(
            reason,
            here -> here.terminate(Failures.peerRequestFailed(here.remoteAddress(), status)));
  }

  static Fault ofProtocol(Terminate reason) {
    String what = "it sent " + Terminate.describe(reason.code);
    return new Fault(
        reason, here -> here.terminate(Failures.protocolError(here.remoteAddress(), what)));
  }

  /** A receive fails, and with it the peer's send. */
  static Fault ofReceive(ReceiveSlot receive, Status status, Terminate reason) {
    return new Fault(reason, here -> here.failReceive(receive, status));
  }

  /** A request of this end fails. Only the oldest can have a status; a later one is flushed. */
  static Fault ofRequest(long number, Status status, Terminate reason) {
    return new Fault(
        reason,
        here -> {
          SendQueue sends = here.sends();
          if (number == sends.finished()) {
            here.failSend(status);
          } else {
            Operation operation = sends.slot(number).operation();
            long id = sends.slot(number).id();
            here.terminate(Failures.requestFailed(operation, id, here.peerName(), status));
          }
        });
  }

  static Fault disconnected() {
    return new Fault(null, here -> here.terminate(null));
  }

  static Fault peerLost(String how) {
    return new Fault(null, here -> here.terminate(Failures.peerLost(here.remoteAddress(), how)));
  }

  /**
   * The peer sent a Terminate.
   *
   * @param aboutOldest whether it is known to be about the oldest unfinished request
   */
  static Fault terminated(int code, boolean aboutOldest) {
    Status status = Terminate.of(code).map(reason -> reason.status).orElse(null);
    return new Fault(
        null,
        here -> {
          String problem =
              "The peer at %s ended the connection, reporting %s"
                  .formatted(here.peerName(), Terminate.describe(code));
          if (status != null && aboutOldest) {
            here.failSend(status);
          } else if (status != null) {
            here.terminate(RdmaException.requestFailed(status, problem, status.remedy()));
          } else {
            Reason reason =
                code == Terminate.LOCAL_FAILURE.code ? Reason.PEER_LOST : Reason.PROTOCOL_ERROR;
            here.terminate(new RdmaException(reason, problem, "See the failure at its end."));
          }
        });
  }
}
