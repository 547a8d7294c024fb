package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.EINVAL;
import static dev.verbena.harness.cards.Abi.EVENT_SRQ_LIMIT_REACHED;
import static dev.verbena.harness.cards.Abi.WR;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A receive queue, of one queue pair or shared. */
final class Rq extends Resource {
  record Receive(long id, List<Piece> pieces) {}

  private final Deque<Receive> posted = new ArrayDeque<>();
  private final Context context;
  private final int depth;
  private final int maxPieces;
  private int used;
  private int lowMark;

  Rq(Context.Pd pd, int depth, int maxPieces) {
    super(pd.fabric, 128, bytes(pd.context.card.model, depth, maxPieces), pd);
    context = pd.context;
    this.depth = depth;
    this.maxPieces = maxPieces;
  }

  void post(long first) {
    for (long request = first; request != 0; request = WR.get(request, "next")) {
      Refusal.violationUnless(used++ < depth, "a receive queue overflowed");
      posted.add(new Receive(WR.get(request, "wr_id"), Piece.listOf(request, maxPieces)));
    }
    fabric.resume();
  }

  boolean isEmpty() {
    return posted.isEmpty();
  }

  Receive take() {
    Receive receive = posted.remove();
    if (posted.size() < lowMark) {
      lowMark = 0;
      context.raise(EVENT_SRQ_LIMIT_REACHED, this);
    }
    return receive;
  }

  /** Frees a receive's place, which a provider does only when its completion is polled. */
  void polled() {
    used--;
  }

  void setLowMark(int mark) {
    Refusal.unless(mark <= depth, EINVAL);
    lowMark = mark;
  }

  @Override
  void release() {
    context.dropEventsOf(this);
  }

  private static long bytes(Model model, int depth, int maxPieces) {
    Refusal.unless(depth <= model.maxRequests && maxPieces <= model.maxPieces, EINVAL);
    return Card.powerOfTwo(depth) * Card.powerOfTwo(16L * maxPieces);
  }
}
