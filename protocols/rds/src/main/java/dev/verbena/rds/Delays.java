package dev.verbena.rds;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.node.Remote;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says what has held messages up. */
final class Delays {
  private Delays() {}

  static RdmaException ofSend(Node node, InetSocketAddress to) {
    node.poller().lock();
    try {
      Remote remote = node.find(to.getAddress());
      String what =
          "A send to port %d of %s timed out"
              .formatted(to.getPort(), to.getAddress().getHostAddress());
      return remote != null && remote.session().isCongested(to.getPort())
          ? new RdmaException(
              Reason.TIMED_OUT,
              what + ", because that port is congested",
              "Check that its program still receives.")
          : explain(what, remote == null ? null : remote.lastFailure());
    } finally {
      node.poller().unlock();
    }
  }

  static RdmaException ofFlush(Node node, int unfinished) {
    return explain(
        unfinished + " message(s) were not acknowledged in time",
        node.remotes().stream()
            .filter(remote -> remote.session().unfinished() > 0)
            .map(Remote::lastFailure)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null));
  }

  static RdmaException ofClose(Node node, int operations) {
    return explain(
        "%d RDMA operation(s) had not finished %d ms after their socket's close, and were given up"
            .formatted(operations, node.timeoutNs() / 1_000_000),
        null);
  }

  private static RdmaException explain(String what, @Nullable RdmaException cause) {
    if (cause == null) {
      return new RdmaException(
          Reason.TIMED_OUT, what, "Check that the peer runs and can be reached, or wait longer.");
    }
    RdmaException failure =
        new RdmaException(Reason.TIMED_OUT, what + ". " + cause.problem(), cause.remedy());
    failure.initCause(cause);
    return failure;
  }
}
