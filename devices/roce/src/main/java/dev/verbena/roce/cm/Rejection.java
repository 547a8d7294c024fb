package dev.verbena.roce.cm;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.Failures;
import java.net.InetSocketAddress;

/** Why a connection was not made (IBTA volume 1, 12.6.7.2). */
@SuppressWarnings("ArrayRecordComponent") // Rejections are never compared.
public record Rejection(int reason, byte[] privateData) {
  public static final int NO_RESOURCES = 3;
  public static final int GAVE_UP = 4;
  public static final int UNSUPPORTED = 5;
  public static final int UNKNOWN_ID = 6;
  public static final int UNKNOWN_SERVICE = 8;
  public static final int WRONG_TRANSPORT = 9;
  public static final int STALE = 10;
  public static final int WRONG_GID = 12;
  public static final int WRONG_MTU = 26;
  public static final int BY_PROGRAM = 28;

  public static Rejection because(int reason) {
    return new Rejection(reason, new byte[0]);
  }

  /** Puts it in words, for the end that it was sent to. */
  public RdmaException toFailure(InetSocketAddress peer) {
    return switch (reason) {
      case BY_PROGRAM -> RdmaException.rejected(Failures.text(peer), privateData);
      case UNKNOWN_SERVICE -> Failures.nobodyListens("roce", peer);
      case NO_RESOURCES -> Failures.refused(peer);
      case GAVE_UP, UNKNOWN_ID ->
          Failures.peerLost(peer, "it gave up before the connection was established");
      case STALE ->
          refused(
              peer,
              "it still had an old connection with this queue pair",
              "That one is ending now, so connect again.");
      case WRONG_GID ->
          refused(
              peer,
              "its device does not have that address for RoCEv2",
              "Check the address against the peer's GID table.");
      case WRONG_MTU ->
          refused(peer, "it takes none of the MTUs offered", "Check the MTU of its link.");
      default ->
          refused(
              peer,
              "its connection manager gave the reason " + reason,
              "Check that it serves reliable connections at that port.");
    };
  }

  private static RdmaException refused(InetSocketAddress peer, String why, String remedy) {
    return new RdmaException(
        Reason.REFUSED,
        "The peer at " + Failures.text(peer) + " refused the connection: " + why,
        remedy);
  }
}
