package dev.verbena.iwarp.engine;

import dev.verbena.soft.SoftConnection;

/** Counts the peer's messages as they are run, and tells a verbena peer how far that has got. */
final class Acknowledger {
  /** The way from a message that found no receive to its coming again. */
  private enum Stage {
    RUNNING,
    OWES_NOT_READY,
    AWAITS_RECEIVE,
    AWAITS_AGAIN
  }

  private final SoftConnection connection;
  private final Framer framer;
  private final PeerState peer;
  private final InboundReadQueue inboundReads;
  private Stage stage = Stage.RUNNING;
  private long ran;
  private long acknowledged;
  private long dueAt;
  private boolean due;

  Acknowledger(
      SoftConnection connection, Framer framer, PeerState peer, InboundReadQueue inboundReads) {
    this.connection = connection;
    this.framer = framer;
    this.peer = peer;
    this.inboundReads = inboundReads;
  }

  long ran() {
    return ran;
  }

  /** Returns whether the peer waits for an acknowledgement. */
  boolean isDue() {
    return due;
  }

  boolean isDropping() {
    return stage != Stage.RUNNING;
  }

  void count() {
    due |= ++ran == dueAt;
  }

  void ask(long count) {
    if (count <= ran) {
      due = true;
    } else {
      dueAt = count;
    }
  }

  /** Returns whether a message has a receive. If not, it may wait only as its sender allows. */
  boolean hasReceive() {
    if (connection.nextReceive() != null) {
      return true;
    } else if (connection.retriesExhausted(peer.retries)) {
      throw Fault.refusing(Terminate.NO_RECEIVE);
    }
    // The peer's asking may be stuck behind this message.
    due |= ran != acknowledged;
    return false;
  }

  /** Stops waiting with the stream held up, and drops requests until the peer sends them again. */
  void refuseUntilReady() {
    stage = Stage.OWES_NOT_READY;
    dueAt = 0;
  }

  void restart() {
    if (stage != Stage.AWAITS_AGAIN) {
      throw Fault.ofProtocol(Terminate.MALFORMED);
    }
    stage = Stage.RUNNING;
  }

  /**
   * Stages the control messages that are due. An acknowledgement also rides along with anything
   * else that leaves.
   */
  void stageDue() {
    if (stage == Stage.OWES_NOT_READY && inboundReads.isEmpty()) {
      framer.control(ControlMessage.NOT_READY, ran);
      stage = Stage.AWAITS_RECEIVE;
    }
    if (stage == Stage.AWAITS_RECEIVE && hasReceive()) {
      framer.control(ControlMessage.READY, 0);
      stage = Stage.AWAITS_AGAIN;
    }
    if (due || (ran != acknowledged && framer.staged() > 0)) {
      framer.control(ControlMessage.RAN, ran);
      acknowledged = ran;
      due = false;
    }
  }
}
