package dev.verbena.ibverbs;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.ibverbs.Structs.IbvRecvWr;

/** Posts to a queue pair's own receive queue. */
final class ReceiveLane extends Lane {
  private final ProviderOps ops;
  private final long qp;

  ReceiveLane(
      Card card,
      Lifetime owner,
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

  boolean post(ReceiveRequest request) {
    gate.lock();
    try {
      if (ledger.isFull()) {
        submitBatch();
        return false;
      }
      long workId = WorkId.of(WorkId.RECEIVE, ledger.posted());
      ledger.append(request.id(), Operation.RECEIVE, Records.keyOf(request), false);
      if (!stopped) {
        list.putPieces(request.pieces());
        list.add(workId);
        if (!request.isBatched()) {
          submitBatch();
        }
        return true;
      }
      completions.withhold(ledger, Status.FLUSHED);
    } finally {
      gate.unlock();
    }
    completions.wakeFor(ledger);
    return true;
  }

  @Override
  void submitBatch() {
    if (!list.isEmpty()) {
      submitted(ops.postReceive(qp, list.seal(), list.refusedOut()), ledger.posted());
    }
  }
}
