package dev.verbena.ibverbs.queue;

import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_SRQ_LIMIT_REACHED;
import static dev.verbena.ibverbs.binding.Constants.IBV_SRQ_LIMIT;

import dev.verbena.core.Operation;
import dev.verbena.core.spi.AbstractSharedReceiveQueue;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.CallFailures;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.ProviderOps;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.binding.Structs.IbvSrqAttr;
import dev.verbena.ibverbs.binding.Structs.IbvSrqInitAttr;
import dev.verbena.ibverbs.memory.IbverbsDomain;
import dev.verbena.ibverbs.qp.QueuePairOwner;
import dev.verbena.linux.Errno;
import java.util.stream.IntStream;

/**
 * A shared receive queue in C. Its receives complete in no order, on many completion queues, so
 * their records are slots that pass from a free list to a connection's {@link Tap} and back.
 */
public final class IbverbsSharedReceiveQueue extends AbstractSharedReceiveQueue {
  private static final int NONE = -1;

  private final IbverbsDevice device;
  private final ProviderOps ops;
  private final Handle handle;
  private final QueueLock lock = new QueueLock();
  private final WorkList list;
  private final Records records;

  /** For each slot, the next in the free list or in its tap. */
  private final int[] links;

  private int free;
  private boolean released;

  public IbverbsSharedReceiveQueue(
      IbverbsDevice device, IbverbsDomain domain, int depth, int maxPieces) {
    super(domain, depth, maxPieces);
    this.device = device;
    ops = device.card().ops();
    list = ReceiveQueue.newList(device.card(), depth, maxPieces);
    records = new Records(depth);
    links = IntStream.rangeClosed(1, depth).map(next -> next == depth ? NONE : next).toArray();
    try (Scratch scratch = new Scratch()) {
      long init = scratch.allocate(IbvSrqInitAttr.SIZE);
      Memory.putInt(init + IbvSrqInitAttr.ATTR__MAX_WR, depth);
      Memory.putInt(init + IbvSrqInitAttr.ATTR__MAX_SGE, maxPieces);
      long srq = Call.IBV_CREATE_SRQ.pointer(domain.handle().address(), init);
      if (srq < 0) {
        throw CallFailures.ofQueue("a shared receive queue for " + depth, (int) -srq);
      }
      handle = new Handle(srq, Call.IBV_DESTROY_SRQ::attempt, domain.handle());
    }
    device.events().subscribe(handle, this::onCardEvent);
  }

  public Handle handle() {
    return handle;
  }

  public CompletionStore newTap(QueuePairOwner owner) {
    return new Tap(owner);
  }

  @Override
  protected boolean postReceive(ReceiveRequest request) {
    lock.lock();
    try {
      if (released) {
        throw Failures.closed("shared receive queue");
      }
      int slot = free;
      if (slot != NONE) {
        add(request, slot);
      }
      if (slot == NONE || !request.isBatched()) {
        submitBatch();
      }
      return slot != NONE;
    } finally {
      lock.unlock();
    }
  }

  @Override
  protected int postReceives(ReceiveRequest request, int count, long stride) {
    lock.lock();
    try {
      if (released) {
        throw Failures.closed("shared receive queue");
      }
      int added = 0;
      for (; added < count && free != NONE; added++) {
        add(request, free);
        request.advance(stride);
      }
      if (added < count || !request.isBatched()) {
        submitBatch();
      }
      return added;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void submitReceives() {
    lock.lock();
    try {
      submitBatch();
    } finally {
      lock.unlock();
    }
  }

  @Override
  protected void setLowMark(int receives) {
    try (Scratch scratch = new Scratch()) {
      long attributes = scratch.allocate(IbvSrqAttr.SIZE);
      Memory.putInt(attributes + IbvSrqAttr.SRQ_LIMIT, receives);
      Call.IBV_MODIFY_SRQ.insist(
          "set a shared receive queue's mark", handle.address(), attributes, IBV_SRQ_LIMIT);
    }
  }

  @Override
  protected void release() {
    lock.lock();
    released = true;
    list.clear();
    lock.unlock();
    device.events().unsubscribe(handle);
    handle.close();
  }

  private void add(ReceiveRequest request, int slot) {
    free = links[slot];
    records.open(slot, request.id(), Operation.RECEIVE, Records.keyOf(request), false);
    list.putPieces(request.pieces());
    list.add(WorkId.of(WorkId.RECEIVE, slot));
  }

  private void submitBatch() {
    if (!list.isEmpty()) {
      int status = ops.postSharedReceive(handle.address(), list.seal(), list.refusedOut());
      list.clear();
      if (status != 0) {
        throw Errno.failure("post to a shared receive queue", Math.abs(status));
      }
    }
  }

  private void onCardEvent(int type) {
    if (type == IBV_EVENT_SRQ_LIMIT_REACHED) {
      receivesLow();
    }
  }

  /** The receives that one connection has used, in order, until they are polled. */
  private final class Tap extends CompletionStore {
    private final QueuePairOwner owner;
    private int head = NONE;
    private int tail = NONE;

    Tap(QueuePairOwner owner) {
      this.owner = owner;
    }

    @Override
    public void complete(long position, long completion) {
      int slot = (int) position;
      if (position >= links.length || records.isDone(slot)) {
        return;
      }
      records.settle(slot, completion, owner);
      if (records.hasFailed(slot)) {
        records.reportFailure(slot, owner);
      }
      links[slot] = NONE;
      if (head == NONE) {
        head = slot;
      } else {
        links[tail] = slot;
      }
      tail = slot;
    }

    @Override
    public boolean deliver(CompletionBatch batch) {
      while (head != NONE && records.deliver(head, owner, batch)) {
        int slot = head;
        head = links[slot];
        lock.lock();
        links[slot] = free;
        free = slot;
        lock.unlock();
      }
      return head == NONE;
    }

    @Override
    public boolean hasUndelivered() {
      return head != NONE;
    }

    @Override
    public void abandon() {
      // The receives that it has not used belong to the other connections.
    }
  }
}
