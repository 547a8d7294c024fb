package dev.verbena.roce.rc;

import dev.verbena.core.Status;
import dev.verbena.core.spi.Failures;
import dev.verbena.roce.wire.Syndrome;
import dev.verbena.soft.ReceiveSlot;
import dev.verbena.soft.SoftConnection;
import org.jspecify.annotations.Nullable;

/**
 * Why a request of the peer's ends the connection.
 *
 * @param receiveFailure the status of the receive that fails with it, if one does
 */
record Refusal(int syndrome, @Nullable Status receiveFailure) {
  static final Refusal INVALID = new Refusal(Syndrome.INVALID_REQUEST, null);
  static final Refusal NO_ACCESS = new Refusal(Syndrome.ACCESS_ERROR, null);
  static final Refusal TOO_LONG = new Refusal(Syndrome.INVALID_REQUEST, Status.LOCAL_LENGTH_ERROR);
  static final Refusal RECEIVE_GONE =
      new Refusal(Syndrome.OPERATION_ERROR, Status.LOCAL_PROTECTION_ERROR);

  /** Returns how a request ends that was refused with a syndrome. */
  static Status statusOf(int syndrome) {
    return switch (syndrome) {
      case Syndrome.INVALID_REQUEST -> Status.REMOTE_INVALID_REQUEST;
      case Syndrome.ACCESS_ERROR -> Status.REMOTE_ACCESS_ERROR;
      case Syndrome.OPERATION_ERROR -> Status.REMOTE_OPERATION_ERROR;
      default -> Status.BAD_RESPONSE;
    };
  }

  void end(SoftConnection connection) {
    ReceiveSlot receive = receiveFailure == null ? null : connection.receives().current();
    if (receive != null && receiveFailure != null) {
      connection.failReceive(receive, receiveFailure);
    } else {
      connection.terminate(
          Failures.peerRequestFailed(connection.remoteAddress(), statusOf(syndrome)));
    }
  }
}
