package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Mlx5;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.binding.Structs.IbvQpInitAttr;
import dev.verbena.ibverbs.binding.Structs.IbvQpInitAttrEx;
import dev.verbena.ibverbs.card.Card;

/** The type and the sizes of a queue pair. */
public record QueuePairShape(int type, int sends, int receives, int pieces, int inlineBytes) {
  /** Returns the queue pair, or the negated error number. The shared receive queue may be 0. */
  public long create(Card card, long pd, long sendCq, long receiveCq, long srq) {
    try (Scratch scratch = new Scratch()) {
      long init = scratch.allocate(IbvQpInitAttrEx.SIZE);
      Memory.putLong(init + IbvQpInitAttr.SEND_CQ, sendCq);
      Memory.putLong(init + IbvQpInitAttr.RECV_CQ, receiveCq);
      Memory.putLong(init + IbvQpInitAttr.SRQ, srq);
      Memory.putInt(init + IbvQpInitAttr.CAP__MAX_SEND_WR, sends);
      Memory.putInt(init + IbvQpInitAttr.CAP__MAX_SEND_SGE, pieces);
      Memory.putInt(init + IbvQpInitAttr.CAP__MAX_RECV_WR, srq == 0 ? receives : 0);
      Memory.putInt(init + IbvQpInitAttr.CAP__MAX_RECV_SGE, srq == 0 ? pieces : 0);
      Memory.putInt(init + IbvQpInitAttr.CAP__MAX_INLINE_DATA, inlineBytes);
      Memory.putInt(init + IbvQpInitAttr.QP_TYPE, type);
      return card.isMlx5()
          ? Mlx5.createQueuePair(card.context().address(), pd, init)
          : Call.IBV_CREATE_QP.pointer(pd, init);
    }
  }

  @Override
  public String toString() {
    return "a queue pair for %d sends and %d receives, with %d piece(s) and %d inline bytes"
        .formatted(sends, receives, pieces, inlineBytes);
  }
}
