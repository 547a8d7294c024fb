package dev.verbena.core;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure, with its cause and its remedy in words and a {@link Reason} for programs. */
public final class RdmaException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The kind of failure. */
  public enum Reason {
    /** There is no such device, or it cannot run here, or it was removed. */
    DEVICE_UNAVAILABLE,
    /** The device lacks a {@link Capability}. */
    UNSUPPORTED,
    /** A {@link Limit} of the device, or one of the operating system, was reached. */
    LIMIT_EXCEEDED,
    /** The operating system or the peer does not allow it. */
    PERMISSION_DENIED,
    /** Something else listens on the address. */
    ADDRESS_IN_USE,
    /** The device does not have the local address. */
    ADDRESS_UNAVAILABLE,
    /** The device has no path to the remote address. */
    UNREACHABLE,
    /** Nobody listens at the address, or the listener could not take the request. */
    REFUSED,
    /** The peer's program rejected the request; see {@link RdmaException#privateData}. */
    REJECTED,
    /** The time allowed ran out. */
    TIMED_OUT,
    /** The peer died or stopped answering. */
    PEER_LOST,
    /** The peer broke the protocol. */
    PROTOCOL_ERROR,
    /** A request failed, at this end or the other; see {@link RdmaException#status}. */
    REQUEST_FAILED,
    /** The object, or one that it needs, is closed. */
    CLOSED,
    /** The device or the operating system failed in some other way. */
    SYSTEM_ERROR
  }

  private final Reason reason;
  private final String problem;
  private final String remedy;
  private final @Nullable Status status;
  private final byte[] privateData;
  private final int vendorError;

  /**
   * Describes a failure.
   *
   * @param problem what went wrong, with no full stop
   * @param remedy what to do about it, in whole sentences
   */
  public RdmaException(Reason reason, String problem, String remedy) {
    this(reason, problem, remedy, null, new byte[0], 0);
  }

  private RdmaException(
      Reason reason,
      String problem,
      String remedy,
      @Nullable Status status,
      byte[] privateData,
      int vendorError) {
    super(problem + ". " + remedy);
    this.reason = reason;
    this.problem = problem;
    this.remedy = remedy;
    this.status = status;
    this.privateData = privateData;
    this.vendorError = vendorError;
  }

  /** Describes a request that failed with the given status. */
  public static RdmaException requestFailed(Status status, String problem, String remedy) {
    return requestFailed(status, 0, problem, remedy);
  }

  /** Describes a request that failed with the given status and the card maker's code, or 0. */
  public static RdmaException requestFailed(
      Status status, int vendorError, String problem, String remedy) {
    String code =
        vendorError == 0 ? "" : " (vendor error 0x" + Integer.toHexString(vendorError) + ")";
    return new RdmaException(
        Reason.REQUEST_FAILED, problem + code, remedy, status, new byte[0], vendorError);
  }

  /** Describes a connection request that the peer's program rejected. */
  public static RdmaException rejected(String peer, byte[] privateData) {
    return new RdmaException(
        Reason.REJECTED,
        "The program at " + peer + " rejected the connection",
        "Its reason, if it gave one, is in the rejection's private data.",
        null,
        privateData.clone(),
        0);
  }

  /** Returns the kind of failure. */
  public Reason reason() {
    return reason;
  }

  /** Returns what went wrong. */
  public String problem() {
    return problem;
  }

  /** Returns what to do about it. */
  public String remedy() {
    return remedy;
  }

  /** Returns the failed request's status, when the reason is {@link Reason#REQUEST_FAILED}. */
  public Optional<Status> status() {
    return Optional.ofNullable(status);
  }

  /** Returns the card maker's own code for a failed request, or 0. Its support asks for it. */
  public int vendorError() {
    return vendorError;
  }

  /** Returns what the peer sent with its rejection, else nothing. Cards may pad it with zeros. */
  public byte[] privateData() {
    return privateData.clone();
  }
}
