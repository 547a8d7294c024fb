package dev.verbena.cli.rds;

import dev.verbena.cli.support.UsageException;
import dev.verbena.rds.RdsSocket;
import java.nio.ByteBuffer;

/**
 * What the two ends of {@code rds-stress} agree on, in their first message. Task N of each end has
 * the Nth port after the first.
 */
record Stress(int tasks, int depth, int request, int answer, int rdma, boolean verifies) {
  /** A request starts with its number, and so does its answer. */
  static final int LEAST = Long.BYTES;

  static final int BYTES = 24;

  private static final int MOST_TASKS = 64;
  private static final long MOST_IN_FLIGHT = 256L << 20;

  Stress {
    int most = RdsSocket.MAX_MESSAGE;
    UsageException.require(tasks >= 1 && tasks <= MOST_TASKS, "-t must be 1 to " + MOST_TASKS);
    UsageException.require(depth >= 1 && depth <= 1024, "-d must be 1 to 1024");
    UsageException.require(
        request >= LEAST && request <= most && answer >= LEAST && answer <= most,
        "-q and -a must be 8 bytes to 1 MiB");
    UsageException.require(rdma >= 0 && rdma <= most, "-D must be 0 to 1 MiB");
    UsageException.require(
        (long) tasks * depth * ((long) request + answer + rdma) <= MOST_IN_FLIGHT,
        "The tasks, the depth and the sizes put more than 256 MiB in flight");
  }

  static Stress read(ByteBuffer bytes) {
    return new Stress(
        bytes.getInt(),
        bytes.getInt(),
        bytes.getInt(),
        bytes.getInt(),
        bytes.getInt(),
        bytes.getInt() != 0);
  }

  ByteBuffer toBytes() {
    return ByteBuffer.allocate(BYTES)
        .putInt(tasks)
        .putInt(depth)
        .putInt(request)
        .putInt(answer)
        .putInt(rdma)
        .putInt(verifies ? 1 : 0)
        .flip();
  }
}
