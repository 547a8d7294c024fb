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
