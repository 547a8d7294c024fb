package dev.verbena.soft;

import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractQueuePair;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.runtime.Rings;
import org.jspecify.annotations.Nullable;

/** A connection's own receive queue: a ring whose receives are posted, finished, then polled. */
public final class OwnReceives extends Receives {
  private final int depth;
  private final int maxPieces;
  private ReceiveSlot[] slots = {};
  private long posted;
  private long finished;
  private long polled;

  public OwnReceives(int depth, int maxPieces) {
    this.depth = depth;
    this.maxPieces = maxPieces;
  }

  /** Queues a copy of a receive, or returns false if the queue is full. */
  public boolean add(ReceiveRequest request) {
    if (posted - polled == depth) {
      return false;
    } else if (posted - polled == slots.length) {
      slots = Rings.grow(slots, polled, () -> new ReceiveSlot(maxPieces));
    }
    slot(posted++).keep(request);
    return true;
  }

  /** Queues as many receives of a burst as there is room for, and returns how many. */
  int add(ReceiveRequest request, int count, long stride) {
    int used = (int) (posted - polled);
    int added = Math.min(count, depth - used);
    while (used + added > slots.length) {
      slots = Rings.grow(slots, polled, () -> new ReceiveSlot(maxPieces));
    }
    for (int i = 0; i < added; i++) {
      slot(posted + i).keep(request);
      request.advance(stride);
    }
    posted += added;
    return added;
  }

  @Override
  public @Nullable ReceiveSlot current() {
    return finished == posted ? null : slot(finished);
  }

  @Override
  public void flush() {
    while (finished != posted) {
      fail(slot(finished), Status.FLUSHED);
    }
  }

  @Override
  public boolean hasCompletions() {
    return polled != finished;
  }

  @Override
  int used() {
    return Math.clamp(posted - polled, 0, depth);
  }

  @Override
  void advance(ReceiveSlot current) {
    finished++;
  }

  @Override
  void report(AbstractQueuePair owner, CompletionBatch batch) {
    while (polled != finished && batch.room() > 0) {
      slot(polled++).report(owner, batch);
    }
  }

  private ReceiveSlot slot(long number) {
    return slots[(int) number & (slots.length - 1)];
  }
}
