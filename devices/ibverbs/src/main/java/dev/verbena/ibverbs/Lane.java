package dev.verbena.ibverbs;

import static dev.verbena.ibverbs.Constants.ENOTCONN;

import dev.verbena.linux.Errno;

/** The way into a queue pair's send or receive queue. Its gate guards its fields. */
abstract class Lane {
  final Gate gate = new Gate();
  final Lifetime owner;
  final IbverbsCompletionQueue completions;
  final Ledger ledger;
  final WorkList list;

  /** Once set, new requests only go into the ledger, to be flushed. */
  boolean stopped;

  /** How many requests the card has been given. */
  long submitted;

  Lane(Lifetime owner, IbverbsCompletionQueue completions, int depth, WorkList list) {
    this.owner = owner;
    this.completions = completions;
    this.list = list;
    ledger = new Ledger(owner, depth);
  }

  /** Gives the card the batch, if there is one. Needs the gate. */
  abstract void submitBatch();

  final void submit() {
    gate.lock();
    try {
      submitBatch();
    } finally {
      gate.unlock();
    }
  }

  /** Once this returns, the lane makes no more calls on the queue pair. */
  final void stop() {
    gate.lock();
    try {
      stopped = true;
      list.clear();
    } finally {
      gate.unlock();
    }
  }

  /** Returns whether the card has reported on all that it was given. For a stopped lane. */
  final boolean isIdle() {
    return ledger.settled() >= submitted;
  }

  /** Finishes a submission, given what the provider returned. */
  final void submitted(int status, long upTo) {
    list.clear();
    submitted = upTo;
    if (status != 0) {
      refused(status);
    }
  }

  /** Ends the connection, since the provider would not take a request. */
  final void refused(int status) {
    stopped = true;
    // An iWARP provider refuses requests once the peer has disconnected, and -1 has no number.
    int errno = Math.abs(status);
    boolean disconnected = status == -1 || errno == ENOTCONN;
    owner.trouble(disconnected ? null : Errno.failure("post on " + owner.user().place(), errno));
  }
}
