package dev.verbena.rds.node;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Words what a node could not deliver before its end. */
final class Undelivered {
  private static final int MOST_NAMED = 8;

  private Undelivered() {}

  static Optional<RdmaException> of(
      List<Remote> remotes, Map<InetAddress, Integer> lostToRestarts, long timeoutNs) {
    List<String> parts = new ArrayList<>();
    long total = 0;
    RdmaException cause = null;
    for (Remote remote : remotes) {
      int count = remote.session().unfinished();
      if (count > 0) {
        total += count;
        parts.add(
            "%d to %s, unacknowledged after %d ms"
                .formatted(count, remote.address().getHostAddress(), timeoutNs / 1_000_000));
        cause = cause == null ? remote.lastFailure() : cause;
      }
    }
    Reason reason = total > 0 ? Reason.TIMED_OUT : Reason.PEER_LOST;
    for (Map.Entry<InetAddress, Integer> lost : lostToRestarts.entrySet()) {
      total += lost.getValue();
      parts.add(lost.getValue() + " to " + lost.getKey().getHostAddress() + ", which restarted");
    }
    if (total == 0) {
      return Optional.empty();
    }
    String list = String.join("; ", parts.subList(0, Math.min(parts.size(), MOST_NAMED)));
    RdmaException failure =
        new RdmaException(
            reason,
            total
                + " accepted RDS message(s) were not delivered: "
                + list
                + (parts.size() > MOST_NAMED
                    ? "; and to " + (parts.size() - MOST_NAMED) + " more peers"
                    : "")
                + (cause == null ? "" : ". " + cause.problem()),
            "Send them again if that is safe. To give messages up, cancel them before the close.");
    return Optional.of((RdmaException) failure.initCause(cause));
  }
}
