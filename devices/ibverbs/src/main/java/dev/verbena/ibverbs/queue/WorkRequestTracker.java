package dev.verbena.ibverbs.queue;

import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.core.spi.Pieces;
import dev.verbena.ibverbs.qp.QueuePairOwner;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The requests of a send or receive queue, from their post until they are polled. It makes the
 * promises that cards do not all keep: each completes once, in order, whatever the provider loses.
 *
 * <p>The posting thread moves {@code posted}. The holder of the completion queue's lock moves
 * {@code settled}, before which all are finished, and {@code retired}, before which all are polled.
 */
public final class WorkRequestTracker extends CompletionStore {
  private static final VarHandle POSTED = field("posted");
  private static final VarHandle SETTLED = field("settled");
  private static final VarHandle RETIRED = field("retired");

  private final QueuePairOwner owner;
  private final Records records;
  private final int depth;
  private final int mask;
  private @Nullable ReadSinks sinks;
  private long posted;
  private long settled;
  private long retired;

  /** No record from this position on is done. It is ahead of the settled ones only out of order. */
  private long doneBefore;

  private boolean failed;
  private boolean abandoned;

  WorkRequestTracker(QueuePairOwner owner, int depth) {
    this.owner = owner;
    this.depth = depth;
    mask = Integer.highestOneBit(2 * depth - 1) - 1;
    records = new Records(mask + 1);
  }

  /** Returns the position of the next request. For the posting thread. */
  long posted() {
    return posted;
  }

  /** Returns the position of the first unfinished request. Any thread may call it. */
  long settled() {
    return (long) SETTLED.getAcquire(this);
  }

  /** Returns about how many requests hold a place. Any thread may call it. */
  public int used() {
    return Math.clamp((long) POSTED.getAcquire(this) - (long) RETIRED.getAcquire(this), 0, depth);
  }

  boolean isFull() {
    return posted - (long) RETIRED.getAcquire(this) == depth;
  }

  int room() {
    return depth - (int) (posted - (long) RETIRED.getAcquire(this));
  }

  void append(long id, Operation operation, long length, boolean silent) {
    records.open(slot(posted), id, operation, length, silent);
    POSTED.setRelease(this, posted + 1);
  }

  void appendSilentSends(long firstId, long length, int count) {
    for (int i = 0; i < count; i++) {
      records.open(slot(posted + i), firstId + i, Operation.SEND, length, true);
    }
    POSTED.setRelease(this, posted + count);
  }

  /** Returns the key under which an iWARP card may place the next request, a read. */
  int openSink(Pieces pieces) {
    if (sinks == null) {
      sinks = new ReadSinks(mask + 1);
    }
    return sinks.open(slot(posted), pieces);
  }

  /** Ends the latest request, which the card was not given. Needs the completion queue's lock. */
  void withhold(Status status) {
    if (abandoned) {
      abandon();
    } else if (status != Status.FLUSHED) {
      records.settle(slot(posted - 1), status);
      doneBefore = posted;
      advance(posted);
    }
  }

  @Override
  public void complete(long position, long completion) {
    long end = (long) POSTED.getAcquire(this);
    if (position < settled || position >= end || records.isDone(slot(position))) {
      return;
    }
    // A card reports even an unsignalled request if it fails, so those passed over have worked.
    // Reads are always signalled, because Soft-iWARP lets later requests overtake them.
    for (long earlier = settled; earlier < position; earlier++) {
      int slot = slot(earlier);
      if (!records.isDone(slot)
          && records.isSilent(slot)
          && SendQueue.mayGoUnsignalled(records.operation(slot))) {
        records.settle(slot, Status.SUCCESS);
      }
    }
    records.settle(slot(position), completion, owner);
    doneBefore = Math.max(doneBefore, position + 1);
    advance(end);
  }

  /** The usual completion is a success with nothing before it to deliver. */
  @Override
  public boolean pass(long position, long completion, CompletionBatch batch) {
    if ((position != retired && !followsSilentSends(position))
        || position < doneBefore
        || failed
        || position >= (long) POSTED.getAcquire(this)
        || !records.pass(slot(position), completion, owner, batch)) {
      return false;
    }
    closeSink(position);
    SETTLED.setRelease(this, position + 1);
    RETIRED.setRelease(this, position + 1);
    return true;
  }

  @Override
  public boolean deliver(CompletionBatch batch) {
    long position = retired;
    while (position < settled && records.deliver(slot(position), owner, batch)) {
      position++;
    }
    RETIRED.setRelease(this, position);
    return position == settled;
  }

  @Override
  public boolean hasUndelivered() {
    return retired != settled;
  }

  @Override
  public void abandon() {
    abandoned = true;
    long end = (long) POSTED.getAcquire(this);
    doneBefore = end;
    for (long position = settled; position < end; position++) {
      if (!records.isDone(slot(position))) {
        records.settle(slot(position), Status.FLUSHED);
      }
    }
    advance(end);
  }

  /** Returns whether only unsignalled sends come before a request, as before a burst's last. */
  private boolean followsSilentSends(long position) {
    if (position < retired || retired < doneBefore || position >= (long) POSTED.getAcquire(this)) {
      return false;
    }
    for (long earlier = retired; earlier < position; earlier++) {
      if (!records.isSilentSendUnderWay(slot(earlier))) {
        return false;
      }
    }
    return true;
  }

  private void advance(long end) {
    long position = settled;
    for (; position < end && records.isDone(slot(position)); position++) {
      closeSink(position);
      if (failed || records.hasFailed(slot(position))) {
        passFailure(slot(position));
      }
    }
    SETTLED.setRelease(this, position);
  }

  private void closeSink(long position) {
    if (sinks != null) {
      sinks.close(slot(position));
    }
  }

  private void passFailure(int slot) {
    if (records.hasFailed(slot)) {
      records.reportFailure(slot, owner);
    }
    if (failed) {
      // It follows one that failed, so the queue had stopped, whatever else is known of it.
      records.settle(slot, Status.FLUSHED);
    }
    failed = true;
  }

  private int slot(long position) {
    return (int) position & mask;
  }

  private static VarHandle field(String name) {
    try {
      return MethodHandles.lookup().findVarHandle(WorkRequestTracker.class, name, long.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }
}
