package dev.verbena.core.spi;

import dev.verbena.core.Event;
import dev.verbena.core.ReceiveWork;
import dev.verbena.core.SharedReceiveQueue;

/** A shared receive queue. */
public abstract class AbstractSharedReceiveQueue extends Resource implements SharedReceiveQueue {
  private final AbstractDomain domain;
  private final int depth;
  private final ReceiveRequest request;

  protected AbstractSharedReceiveQueue(AbstractDomain domain, int depth, int maxPieces) {
    super("shared receive queue", domain);
    this.domain = domain;
    this.depth = depth;
    this.request =
        new ReceiveRequest(domain, maxPieces) {
          @Override
          boolean submit() {
            checkOpen();
            return postReceive(this);
          }

          @Override
          int submit(int count, long stride) {
            checkOpen();
            return count == 0 ? 0 : postReceives(this, count, stride);
          }
        };
  }

  /** As {@link AbstractQueuePair#postReceive}. */
  protected abstract boolean postReceive(ReceiveRequest request);

  /** As {@link AbstractQueuePair#postReceives}. */
  protected abstract int postReceives(ReceiveRequest request, int count, long stride);

  /** Arranges one call of {@link #receivesLow}; 0 cancels it. */
  protected abstract void setLowMark(int receives);

  /** Reports that the queue fell below its mark. Any thread may call it. */
  public final void receivesLow() {
    domain
        .device()
        .events()
        .publish(Event.Kind.RECEIVES_LOW, "A shared receive queue is running low", null, this);
  }

  @Override
  public final ReceiveWork receiveWork(long id) {
    return request.begin(id);
  }

  @Override
  public final void notifyBelow(int receives) {
    if (receives < 0 || receives > depth) {
      throw new IllegalArgumentException("The mark must be 0 to " + depth + ", not " + receives);
    }
    whileOpen(
        () -> {
          setLowMark(receives);
          return this;
        });
  }

  @Override
  public final AbstractDomain domain() {
    return domain;
  }

  @Override
  public final int depth() {
    return depth;
  }
}
