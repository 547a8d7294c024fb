package dev.verbena.ibverbs.queue;

import static dev.verbena.ibverbs.binding.Constants.ENOTCONN;

import dev.verbena.ibverbs.qp.QueuePairOwner;
import dev.verbena.linux.Errno;

/** The way into a queue pair's send or receive queue. Its lock guards its fields. */
public abstract class WorkQueue {
  public final QueueLock lock = new QueueLock();
  final QueuePairOwner owner;
  final IbverbsCompletionQueue completions;
  public final WorkRequestTracker tracker;
  final WorkList list;

  /** Once set, new requests only go into the tracker, to be flushed. */
  boolean stopped;

  /** How many requests the card has been given. */
  long submitted;

  WorkQueue(QueuePairOwner owner, IbverbsCompletionQueue completions, int depth, WorkList list) {
    this.owner = owner;
    this.completions = completions;
    this.list = list;
    tracker = new WorkRequestTracker(owner, depth);
  }

  /** Gives the card the batch, if there is one. Needs the lock. */
  public abstract void submitBatch();

  public final void submit() {
    lock.lock();
    try {
      submitBatch();
    } finally {
      lock.unlock();
    }
  }

  /** Once this returns, the queue makes no more calls on the queue pair. */
  public final void stop() {
    lock.lock();
    try {
      stopped = true;
      list.clear();
    } finally {
      lock.unlock();
    }
  }

  /** Returns whether the card has reported on all that it was given. For a stopped queue. */
  public final boolean isIdle() {
    return tracker.settled() >= submitted;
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
