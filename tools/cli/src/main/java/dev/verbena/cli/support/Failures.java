package dev.verbena.cli.support;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Status;
import dev.verbena.dat.DatException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Failures in words: the cause on one line and the remedy on the next. */
public final class Failures {
  private Failures() {}

  /** Returns the cause and the remedy. */
  public static String describe(Throwable failure) {
    return switch (failure) {
      case RdmaException known -> known.problem() + ".\n" + known.remedy();
      case NoSuchFileException missing -> "There is no such file or folder: " + missing.getFile();
      case AccessDeniedException shut -> "There is no permission to use " + shut.getFile();
      case IOException broken -> Objects.requireNonNullElse(broken.getMessage(), broken.toString());
      case ExecutionException _, CompletionException _, UncheckedIOException _ ->
          describe(Objects.requireNonNull(failure.getCause()));
      case DatException known -> known.problem() + ".\n" + known.remedy();
      case InterruptedException _ -> "Interrupted before it finished.";
      default -> failure + "\nThis was not expected. Run it again with --debug, and report it.";
    };
  }

  /** Says that the bytes that arrived are not those that were sent. */
  public static RdmaException corrupt(String what) {
    return new RdmaException(
        Reason.SYSTEM_ERROR,
        "The data did not arrive intact: " + what,
        "Do not trust this device or path. Run 'verbena doctor' at both ends, and report it.");
  }

  /** Says that a connected peer has gone quiet. */
  public static RdmaException silent(Connection connection, Duration waited) {
    return new RdmaException(
        Reason.TIMED_OUT,
        "The peer at %s did nothing for %d seconds"
            .formatted(Addresses.text(connection.remoteAddress()), waited.toSeconds()),
        "Check that it is running, and that it is the other end of this command.");
  }

  /** Says why a connection ended in the middle of a command. */
  public static RdmaException ended(Connection connection) {
    return connection.failure().orElseGet(() -> leftEarly(connection.remoteAddress()));
  }

  /** Says that a peer disconnected in the middle of a command. */
  public static RdmaException leftEarly(InetSocketAddress peer) {
    return new RdmaException(
        Reason.PEER_LOST,
        "The peer at " + Addresses.text(peer) + " disconnected early",
        "See what it printed, and keep it running until this end has finished.");
  }

  /** Says why a request failed. A flush is only a symptom, so it gives the connection's end. */
  public static RdmaException of(Completion failed) {
    return failed.status() == Status.FLUSHED
        ? ended(failed.connection())
        : failed.failure().orElseThrow();
  }
}
