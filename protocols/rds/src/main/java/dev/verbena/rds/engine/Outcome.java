package dev.verbena.rds.engine;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Status;
import java.net.InetAddress;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How an RDMA operation ended, and the words for each way of failing. */
public final class Outcome {
  // The numbers of Linux's RDS_RDMA_* statuses.
  static final int SUCCESS = 0;
  static final int REMOTE_ERROR = 1;
  static final int CANCELLED = 2;
  static final int DROPPED = 3;
  static final int OTHER_ERROR = 4;

  public long token;
  public int status;
  public @Nullable RdmaException failure;

  /** Returns the status of an operation that the device ended so. */
  static int statusOf(Status device) {
    return switch (device) {
      case SUCCESS -> SUCCESS;
      case REMOTE_ACCESS_ERROR, REMOTE_INVALID_REQUEST -> REMOTE_ERROR;
      case FLUSHED, RETRIES_EXCEEDED -> DROPPED;
      default -> OTHER_ERROR;
    };
  }

  static RdmaException explain(Transfer transfer, InetAddress peer, int status, Status device) {
    String what =
        "The RDMA %s of %d bytes at offset %d of cookie 0x%x at %s "
            .formatted(
                String.valueOf(transfer.operation).toLowerCase(Locale.ROOT).replace('_', '-'),
                transfer.length,
                transfer.remoteOffset,
                transfer.cookie,
                peer.getHostAddress());
    return switch (status) {
      case REMOTE_ERROR ->
          RdmaException.requestFailed(
              device,
              what + "was refused by that node",
              "Check that the cookie is that node's, that its mapping has not been freed or used"
                  + " up, that the range is inside it, and that its flags allow this operation.");
      case CANCELLED ->
          new RdmaException(
              Reason.CLOSED, what + "was cancelled before it started", "Send it again if need be.");
      case DROPPED ->
          new RdmaException(
              Reason.PEER_LOST,
              what + "was under way when the connection broke",
              "It and its message may or may not have taken effect; repeat it if that is safe.");
      default ->
          RdmaException.requestFailed(
              device, what + "failed because " + device.meaning(), device.remedy());
    };
  }
}
