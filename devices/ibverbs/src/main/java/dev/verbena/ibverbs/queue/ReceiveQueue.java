package dev.verbena.ibverbs.queue;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.ibverbs.binding.ProviderOps;
import dev.verbena.ibverbs.binding.Structs.IbvRecvWr;
import dev.verbena.ibverbs.card.Card;
import dev.verbena.ibverbs.qp.QueuePairOwner;

/** Posts to a queue pair's own receive queue. */
public final class ReceiveQueue extends WorkQueue {
  private final ProviderOps ops;
  private final long qp;

  public ReceiveQueue(
      Card card,
      QueuePairOwner owner,
      IbverbsCompletionQueue completions,
      long qp,
      ConnectionOptions options) {
    super(
        owner,
        completions,
        options.receiveDepth(),
        newList(card, options.receiveDepth(), options.maxPieces()));
    this.ops = card.ops();
    this.qp = qp;
  }

  static WorkList newList(Card card, int depth, int maxPieces) {
    return new WorkList(depth, IbvRecvWr.SIZE, maxPieces, 0, card);
  }

  public boolean post(ReceiveRequest request) {
    lock.lock();
    try {
      if (tracker.isFull()) {
        submitBatch();
        return false;
      }
      long workId = WorkId.of(WorkId.RECEIVE, tracker.posted());
      tracker.append(request.id(), Operation.RECEIVE, Records.keyOf(request), false);
      if (!stopped) {
        list.putPieces(request.pieces());
        list.add(workId);
        if (!request.isBatched()) {
          submitBatch();
        }
        return true;
      }
      completions.withhold(tracker, Status.FLUSHED);
    } finally {
      lock.unlock();
    }
    completions.wakeFor(tracker);
    return true;
  }

  /** Posts as much of a burst as there is room for, as one chain, and returns how many. */
  public int post(ReceiveRequest request, int count, long stride) {
    int added;
    lock.lock();
    try {
      added = Math.min(count, tracker.room());
      long key = Records.keyOf(request);
      for (int i = 0; i < added; i++) {
        long workId = WorkId.of(WorkId.RECEIVE, tracker.posted());
        tracker.append(request.id(), Operation.RECEIVE, key, false);
        if (!stopped) {
          list.putPieces(request.pieces());
          list.add(workId);
        }
        request.advance(stride);
      }
      if (!stopped || added == 0) {
        if (added < count || !request.isBatched()) {
          submitBatch();
        }
        return added;
      }
      completions.withhold(tracker, Status.FLUSHED);
    } finally {
      lock.unlock();
    }
    completions.wakeFor(tracker);
    return added;
  }

  @Override
  public void submitBatch() {
    if (!list.isEmpty()) {
      submitted(ops.postReceive(qp, list.seal(), list.refusedOut()), tracker.posted());
    }
  }
}
