package dev.verbena.core.spi;

import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Status;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The failures that every device can meet, worded once. */
public final class Failures {
  private Failures() {}

  /** Writes an address as people type it. */
  public static String text(InetSocketAddress address) {
    InetAddress host = address.getAddress();
    if (host == null) {
      return address.getHostString() + ":" + address.getPort();
    }
    String number = host.getHostAddress();
    return (host instanceof Inet6Address ? "[" + number + "]" : number) + ":" + address.getPort();
  }

  /** Something was used after its close. */
  public static RdmaException closed(String what) {
    return new RdmaException(
        Reason.CLOSED, "The " + what + " is closed", "Keep it open while it is in use.");
  }

  /** Nobody listens. */
  public static RdmaException nobodyListens(String device, InetSocketAddress address) {
    return new RdmaException(
        Reason.REFUSED,
        "Nobody listens at " + text(address) + " on the " + device + " device",
        "Start the server first, and check that both ends name the same device, address and port.");
  }

  /** A host answered that it has no such datagram service. */
  public static RdmaException nobodyAdvertises(InetSocketAddress service) {
    return new RdmaException(
        Reason.REFUSED,
        "Nobody advertises a datagram endpoint at " + text(service),
        "Start the server first, and check that both ends name the same address and port.");
  }

  /** A lookup had no answer. */
  public static RdmaException lookUpTimedOut(InetSocketAddress service, Duration timeout) {
    return new RdmaException(
        Reason.TIMED_OUT,
        "Looking up %s timed out after %d ms".formatted(text(service), timeout.toMillis()),
        "Check that the server is running and reachable, or raise the timeout.");
  }

  /** A listener exists but did not pass the request to its program. */
  public static RdmaException refused(InetSocketAddress address) {
    return new RdmaException(
        Reason.REFUSED,
        "The listener at " + text(address) + " refused the connection",
        "It is closing, its backlog is full, or this address is not among the peers it allows.");
  }

  /** Setup took too long. */
  public static RdmaException timedOut(InetSocketAddress address, Duration timeout) {
    return new RdmaException(
        Reason.TIMED_OUT,
        "Setting up the connection with %s timed out after %d ms"
            .formatted(text(address), timeout.toMillis()),
        "Check that the peer is reachable and answers requests, or raise the timeout.");
  }

  /** The port is taken. */
  public static RdmaException addressInUse(InetSocketAddress address) {
    return new RdmaException(
        Reason.ADDRESS_IN_USE,
        "Something already listens at " + text(address),
        "Stop it or use another port; port 0 picks a free one.");
  }

  /** The device lacks a local address. */
  public static RdmaException addressUnavailable(
      String device, InetAddress address, List<InetAddress> usable) {
    return new RdmaException(
        Reason.ADDRESS_UNAVAILABLE,
        "The " + device + " device does not have the address " + address.getHostAddress(),
        usable.stream()
            .map(InetAddress::getHostAddress)
            .collect(Collectors.joining(", ", "Use the wildcard address or one of: ", ".")));
  }

  /** The peer vanished. */
  public static RdmaException peerLost(InetSocketAddress peer, String how) {
    return new RdmaException(
        Reason.PEER_LOST,
        "Lost the peer at " + text(peer) + ": " + how,
        "Check that it is running and reachable, then connect again.");
  }

  /** The peer sent something that no correct peer sends. */
  public static RdmaException protocolError(InetSocketAddress peer, String what) {
    return new RdmaException(
        Reason.PROTOCOL_ERROR,
        "The peer at " + text(peer) + " broke the protocol: " + what,
        "Check that it is the program you meant, on the same kind of device.");
  }

  /** A request of this end failed. */
  public static RdmaException requestFailed(
      Operation operation, long id, String peer, Status status) {
    return requestFailedOn("the connection with " + peer, operation, id, status, 0);
  }

  /** A request failed on the queue pair that has this {@link AbstractQueuePair#place}. */
  public static RdmaException requestFailedOn(
      String place, Operation operation, long id, Status status) {
    return requestFailedOn(place, operation, id, status, 0);
  }

  /** As the other {@code requestFailedOn}, with the card maker's code. */
  public static RdmaException requestFailedOn(
      String place, Operation operation, long id, Status status, int vendorError) {
    return RdmaException.requestFailed(
        status,
        vendorError,
        "The %s with id %d on %s failed: %s"
            .formatted(words(operation), id, place, status.meaning()),
        status.remedy());
  }

  /** A request of the peer's failed, which ends the connection here too. */
  public static RdmaException peerRequestFailed(InetSocketAddress peer, Status status) {
    return RdmaException.requestFailed(
        status,
        "A request made by %s failed, and as that end sees it, %s"
            .formatted(text(peer), status.meaning()),
        status.remedy());
  }

  static String words(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
