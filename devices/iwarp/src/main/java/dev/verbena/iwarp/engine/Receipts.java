package dev.verbena.iwarp.engine;

import dev.verbena.soft.SoftConnection;

/** Counts the peer's messages as they are run, and tells a verbena peer how far that has got. */
final class Receipts {
  /** The way from a message that found no receive to its coming again. */
  private enum Stage {
    RUNNING,
    OWES_NOT_READY,
    AWAITS_RECEIVE,
    AWAITS_AGAIN
  }

  private final SoftConnection connection;
  private final Framer framer;
  private final Peer peer;
  private final Answers answers;
  private Stage stage = Stage.RUNNING;
  private long ran;
  private long told;
  private long dueAt;
  private boolean due;

  Receipts(SoftConnection connection, Framer framer, Peer peer, Answers answers) {
    this.connection = connection;
    this.framer = framer;
    this.peer = peer;
    this.answers = answers;
  }

  long ran() {
    return ran;
  }

  /** Returns whether the peer waits for a receipt. */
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
    due |= ran != told;
    return false;
  }

  /** Stops waiting with the stream held up, and drops requests until the peer sends them again. */
  void turnAway() {
    stage = Stage.OWES_NOT_READY;
    dueAt = 0;
  }

  void restart() {
    if (stage != Stage.AWAITS_AGAIN) {
      throw Fault.ofProtocol(Terminate.MALFORMED);
    }
    stage = Stage.RUNNING;
  }

  /** Stages the notes that are due. A receipt also rides along with anything else that leaves. */
  void tell() {
    if (stage == Stage.OWES_NOT_READY && answers.isEmpty()) {
      framer.note(Note.NOT_READY, ran);
      stage = Stage.AWAITS_RECEIVE;
    }
    if (stage == Stage.AWAITS_RECEIVE && hasReceive()) {
      framer.note(Note.READY, 0);
      stage = Stage.AWAITS_AGAIN;
    }
    if (due || (ran != told && framer.staged() > 0)) {
      framer.note(Note.RAN, ran);
      told = ran;
      due = false;
    }
  }
}
