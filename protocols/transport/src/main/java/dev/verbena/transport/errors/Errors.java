package dev.verbena.transport.errors;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.time.Duration;

/** The transport's failures, worded once. */
public final class Errors {

  private Errors() {}

  public static RdmaException closed(String what) {
    return new RdmaException(
        Reason.CLOSED, "The " + what + " is closed", "Keep it open while it is in use.");
  }

  public static RdmaException disconnected(String peer) {
    return new RdmaException(
        Reason.CLOSED,
        "The connection with " + peer + " has ended",
        "Keep both ends open until their operations have finished, or connect again.");
  }

  public static RdmaException timedOut(String what, Duration timeout, String remedy) {
    return new RdmaException(
        Reason.TIMED_OUT, what + " timed out after " + timeout.toMillis() + " ms", remedy);
  }

  public static RdmaException pollerStuck(Duration timeout) {
    return timedOut(
        "Waiting for the polling thread",
        timeout,
        "A callback is blocking it. Run such callbacks on TransportOptions.workers.");
  }

  public static RdmaException queueFull(String peer, String option) {
    return new RdmaException(
        Reason.LIMIT_EXCEEDED,
        "Too many operations are unfinished on the connection with " + peer,
        "Wait for some of them, or raise TransportOptions." + option + ".");
  }

  public static RdmaException undelivered(String peer, long messages, RdmaException why) {
    RdmaException failure =
        new RdmaException(
            why.reason(),
            "%d accepted message(s) were not delivered to %s. %s"
                .formatted(messages, peer, why.problem()),
            why.remedy());
    failure.initCause(why);
    return failure;
  }

  public static RdmaException brokeProtocol(String peer, String how) {
    return new RdmaException(
        Reason.PROTOCOL_ERROR,
        "The peer at " + peer + " " + how,
        "Give both ends a Messenger, and use the peer through that alone.");
  }

  public static RdmaException wrap(Throwable failure) {
    if (failure instanceof RdmaException known) {
      return known;
    }
    RdmaException wrapped =
        new RdmaException(
            Reason.SYSTEM_ERROR, "The connection failed: " + failure, "See the cause.");
    wrapped.initCause(failure);
    return wrapped;
  }

  /** Returns the same failure with the caller's stack, as it was made on the polling thread. */
  public static RdmaException here(RdmaException failure) {
    RdmaException copy =
        failure
            .status()
            .map(status -> RdmaException.requestFailed(status, failure.problem(), failure.remedy()))
            .orElseGet(
                () -> new RdmaException(failure.reason(), failure.problem(), failure.remedy()));
    copy.initCause(failure);
    return copy;
  }
}
