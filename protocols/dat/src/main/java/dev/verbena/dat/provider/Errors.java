package dev.verbena.dat.provider;

import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.DtoStatus;
import dev.verbena.dat.Endpoint;

/** The verbs' failures in DAT's terms, and the errors that several objects share. */
final class Errors {
  private Errors() {}

  static DatException translate(RuntimeException failure) {
    if (!(failure instanceof RdmaException known)) {
      return caused(
          invalidParameter(
              Subtype.NO_SUBTYPE,
              String.valueOf(failure.getMessage()),
              "Check the arguments against the adapter's and the endpoint's attributes."),
          failure);
    }
    return switch (known.reason()) {
      case DEVICE_UNAVAILABLE ->
          as(DatException.Type.INSUFFICIENT_RESOURCES, Subtype.RESOURCE_DEVICE, known);
      case UNSUPPORTED -> as(DatException.Type.MODEL_NOT_SUPPORTED, Subtype.NO_SUBTYPE, known);
      case LIMIT_EXCEEDED ->
          as(DatException.Type.INSUFFICIENT_RESOURCES, Subtype.RESOURCE_MEMORY, known);
      case PERMISSION_DENIED ->
          as(DatException.Type.PRIVILEGES_VIOLATION, Subtype.NO_SUBTYPE, known);
      case ADDRESS_IN_USE -> as(DatException.Type.CONN_QUAL_IN_USE, Subtype.NO_SUBTYPE, known);
      case ADDRESS_UNAVAILABLE ->
          as(DatException.Type.INVALID_ADDRESS, Subtype.INVALID_ADDRESS_UNSUPPORTED, known);
      case UNREACHABLE ->
          as(DatException.Type.INVALID_ADDRESS, Subtype.INVALID_ADDRESS_UNREACHABLE, known);
      case TIMED_OUT -> as(DatException.Type.TIMEOUT_EXPIRED, Subtype.NO_SUBTYPE, known);
      case REFUSED, REJECTED, PEER_LOST, PROTOCOL_ERROR, REQUEST_FAILED ->
          as(DatException.Type.ABORT, Subtype.NO_SUBTYPE, known);
      case CLOSED -> as(DatException.Type.INVALID_HANDLE, Subtype.NO_SUBTYPE, known);
      case SYSTEM_ERROR -> as(DatException.Type.INTERNAL_ERROR, Subtype.NO_SUBTYPE, known);
    };
  }

  static DtoStatus status(Status status) {
    return switch (status) {
      case SUCCESS -> DtoStatus.SUCCESS;
      case FLUSHED -> DtoStatus.FLUSHED;
      case LOCAL_LENGTH_ERROR -> DtoStatus.LOCAL_LENGTH;
      case LOCAL_PROTECTION_ERROR -> DtoStatus.LOCAL_PROTECTION;
      case REMOTE_ACCESS_ERROR -> DtoStatus.REMOTE_ACCESS;
      case REMOTE_INVALID_REQUEST, REMOTE_OPERATION_ERROR -> DtoStatus.REMOTE_RESPONDER;
      case RECEIVER_NOT_READY -> DtoStatus.RECEIVER_NOT_READY;
      case RETRIES_EXCEEDED -> DtoStatus.TRANSPORT;
      case BAD_RESPONSE -> DtoStatus.BAD_RESPONSE;
      case DEVICE_ERROR -> DtoStatus.LOCAL_EP;
    };
  }

  static DatException wrongState(Endpoint.State state, String action, String remedy) {
    Subtype subtype =
        switch (state) {
          case UNCONNECTED -> Subtype.INVALID_STATE_EP_UNCONNECTED;
          case RESERVED -> Subtype.INVALID_STATE_EP_RESERVED;
          case PASSIVE_CONNECTION_PENDING -> Subtype.INVALID_STATE_EP_PASSCONNPENDING;
          case ACTIVE_CONNECTION_PENDING -> Subtype.INVALID_STATE_EP_ACTCONNPENDING;
          case COMPLETION_PENDING -> Subtype.INVALID_STATE_EP_COMPLPENDING;
          case CONNECTED -> Subtype.INVALID_STATE_EP_CONNECTED;
          case DISCONNECT_PENDING -> Subtype.INVALID_STATE_EP_DISCPENDING;
          case DISCONNECTED -> Subtype.INVALID_STATE_EP_DISCONNECTED;
        };
    return new DatException(
        DatException.Type.INVALID_STATE,
        subtype,
        "An endpoint that is " + state + " cannot " + action,
        remedy);
  }

  static DatException invalidParameter(Subtype subtype, String problem, String remedy) {
    return new DatException(DatException.Type.INVALID_PARAMETER, subtype, problem, remedy);
  }

  static DatException unsupported(String problem, String remedy) {
    return new DatException(
        DatException.Type.MODEL_NOT_SUPPORTED, Subtype.NO_SUBTYPE, problem, remedy);
  }

  static void checkRange(long value, long least, long most, String what, Subtype argument) {
    if (value < least || value > most) {
      throw invalidParameter(
          argument, what + " is " + value, "Make it " + least + " to " + most + ".");
    }
  }

  static void checkPrivateData(byte[] privateData, long most) {
    if (privateData.length > most) {
      throw new DatException(
          DatException.Type.LENGTH_ERROR,
          Subtype.NO_SUBTYPE,
          privateData.length + " bytes of private data are more than the " + most + " that fit",
          "Send the rest as the first message.");
    }
  }

  private static DatException as(DatException.Type type, Subtype subtype, RdmaException cause) {
    return caused(new DatException(type, subtype, cause.problem(), cause.remedy()), cause);
  }

  private static DatException caused(DatException failure, Throwable cause) {
    failure.initCause(cause);
    return failure;
  }

  static void checkInterrupt() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }
}
