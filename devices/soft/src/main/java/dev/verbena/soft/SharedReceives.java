package dev.verbena.soft;

import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractQueuePair;
import dev.verbena.core.spi.CompletionBatch;
import org.jspecify.annotations.Nullable;

/** One connection's share of a shared receive queue: what it has taken and not yet given back. */
final class SharedReceives extends Receives {
  private static final int NONE = SoftSharedReceiveQueue.NONE;

  private final SoftSharedReceiveQueue queue;
  private final Driver driver;
  private int taken = NONE;
  private int firstFinished = NONE;
  private int lastFinished = NONE;

  /** Whether it is on the queue's list of those to wake. Guarded by the queue's lock. */
  boolean isStarved;

  SharedReceives(SoftSharedReceiveQueue queue, Driver driver) {
    this.queue = queue;
    this.driver = driver;
  }

  @Override
  public @Nullable ReceiveSlot current() {
    if (taken == NONE) {
      taken = queue.take(this);
    }
    return taken == NONE ? null : queue.slot(taken);
  }

  @Override
  public void flush() {
    if (taken != NONE) {
      fail(queue.slot(taken), Status.FLUSHED);
    }
    queue.forget(this);
  }

  @Override
  public boolean hasCompletions() {
    return firstFinished != NONE;
  }

  void wake() {
    driver.wake();
  }

  @Override
  void advance(ReceiveSlot current) {
    if (firstFinished == NONE) {
      firstFinished = taken;
    } else {
      queue.link(lastFinished, taken);
    }
    lastFinished = taken;
    taken = NONE;
  }

  @Override
  void report(AbstractQueuePair owner, CompletionBatch batch) {
    while (firstFinished != NONE && batch.room() > 0) {
      int index = firstFinished;
      firstFinished = index == lastFinished ? NONE : queue.next(index);
      queue.slot(index).report(owner, batch);
      queue.giveBack(index);
    }
  }
}
