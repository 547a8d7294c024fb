package dev.verbena.rds.engine;

import org.jspecify.annotations.Nullable;

/** A message in an outbox, with the RDMA operation that goes before it. Either may be missing. */
final class Outgoing {
  /** How far the operation has come. */
  enum Stage {
    QUEUED,
    STARTED,
    /** A write has left, and only the acknowledgement of its message shows that it was taken. */
    UNCONFIRMED,
    /** Finished, or there never was one. */
    OVER
  }

  /** Null for the node's own pings and answers. */
  @Nullable Port owner;

  /** 0 if there is no message. */
  long sequence;

  long position;
  int length;
  int sourcePort;
  int destinationPort;

  /** The port that the sender named, also when no message goes there. */
  int addressee;

  int extension;
  long extensionValue;
  boolean wasSent;
  boolean needsConfirming;
  Stage stage = Stage.OVER;

  private @Nullable Transfer transfer;

  Transfer transfer() {
    if (transfer == null) {
      transfer = new Transfer();
    }
    return transfer;
  }

  boolean isUnderWay() {
    return stage == Stage.STARTED || stage == Stage.UNCONFIRMED;
  }
}
