package dev.verbena.ibverbs.queue;

import static dev.verbena.ibverbs.binding.Constants.IBV_SEND_FENCE;
import static dev.verbena.ibverbs.binding.Constants.IBV_SEND_INLINE;
import static dev.verbena.ibverbs.binding.Constants.IBV_SEND_SIGNALED;
import static dev.verbena.ibverbs.binding.Constants.IBV_SEND_SOLICITED;
import static dev.verbena.ibverbs.binding.Constants.IBV_WR_ATOMIC_CMP_AND_SWP;
import static dev.verbena.ibverbs.binding.Constants.IBV_WR_ATOMIC_FETCH_AND_ADD;
import static dev.verbena.ibverbs.binding.Constants.IBV_WR_RDMA_READ;
import static dev.verbena.ibverbs.binding.Constants.IBV_WR_RDMA_WRITE;
import static dev.verbena.ibverbs.binding.Constants.IBV_WR_RDMA_WRITE_WITH_IMM;
import static dev.verbena.ibverbs.binding.Constants.IBV_WR_SEND;
import static dev.verbena.ibverbs.binding.Constants.IBV_WR_SEND_WITH_IMM;
import static dev.verbena.ibverbs.binding.Constants.IBV_WR_SEND_WITH_INV;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.core.spi.SendBurst;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.core.spi.Target;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.ProviderOps;
import dev.verbena.ibverbs.binding.Structs.IbvSendWr;
import dev.verbena.ibverbs.datagram.AddressHandle;
import dev.verbena.ibverbs.qp.QueuePairMonitor;
import dev.verbena.ibverbs.qp.QueuePairOwner;
import org.jspecify.annotations.Nullable;

/**
 * Posts to a queue pair's send queue. Requests made while the connection is being set up wait here.
 *
 * <p>A card frees an unsignalled request's place only with a later completion. So the last request
 * of each batch is signalled whatever the user asked, and the tracker keeps quiet about it.
 */
public final class SendQueue extends WorkQueue {
  private final ProviderOps ops;
  private final QueuePairMonitor monitor;
  private final long qp;
  private final boolean fencesReads;
  private final boolean readsNeedSinks;
  private boolean started;
  private boolean fenceOwed;

  /** The position after the last request in the list. */
  private long listedUpTo;

  // What the monitor saw on its last round.
  private long seenSubmitted;
  private long seenSettled;

  public SendQueue(
      IbverbsDevice device,
      QueuePairOwner owner,
      IbverbsCompletionQueue completions,
      long qp,
      ConnectionOptions options) {
    super(owner, completions, options.sendDepth(), newList(device, options));
    this.qp = qp;
    ops = device.card().ops();
    monitor = device.monitor();
    fencesReads = !device.card().isSoftIwarp();
    readsNeedSinks = device.card().readsNeedRemoteWrite();
  }

  static boolean mayGoUnsignalled(Operation operation) {
    return operation == Operation.SEND || operation == Operation.WRITE;
  }

  /** Lets requests through to the card, now that the connection is established. */
  public void start() {
    lock.lock();
    try {
      started = true;
      submitBatch();
    } finally {
      lock.unlock();
    }
  }

  /** Posts a request, which on a datagram endpoint has a target. */
  public boolean post(SendRequest request, @Nullable Target target) {
    lock.lock();
    try {
      if (tracker.isFull()) {
        submitBatch();
        return false;
      }
      Status fault = stopped ? Status.FLUSHED : faultOf(request);
      if (fault == Status.SUCCESS) {
        encode(request);
        if (target != null) {
          aim(list.next(), target);
        }
        list.add(WorkId.of(WorkId.SEND, tracker.posted()));
        record(request);
        listedUpTo = tracker.posted();
        if (!request.has(SendRequest.BATCHED)) {
          submitBatch();
        }
        return true;
      }
      submitBatch();
      stopped = true;
      record(request);
      completions.withhold(tracker, fault);
    } finally {
      lock.unlock();
    }
    completions.wakeFor(tracker);
    return true;
  }

  /** Posts as much of a burst as there is room for, as one chain, and returns how many. */
  public int post(SendBurst burst) {
    int count;
    lock.lock();
    try {
      count = burst.fit(tracker.room());
      Status fault = stopped ? Status.FLUSHED : faultOf(burst.select(0));
      if (count == 0 || fault == Status.SUCCESS) {
        chain(burst);
        return count;
      }
      submitBatch();
      stopped = true;
      for (int i = 0; i < count; i++) {
        record(burst.select(i));
        completions.withhold(tracker, i == 0 ? fault : Status.FLUSHED);
      }
    } finally {
      lock.unlock();
    }
    completions.wakeFor(tracker);
    return count;
  }

  /** Posts a request that the tracker does not keep, and returns whether the card took it. */
  public boolean postAside(long request) {
    lock.lock();
    try {
      submitBatch();
      if (stopped) {
        return false;
      }
      int status = ops.postSend(qp, request, list.refusedOut());
      if (status != 0) {
        refused(status);
      }
      return status == 0;
    } finally {
      lock.unlock();
    }
  }

  /** Returns whether no request is under way or held back in a batch. */
  public boolean isQuiet() {
    lock.lock();
    try {
      return list.isEmpty() && isIdle();
    } finally {
      lock.unlock();
    }
  }

  public boolean hasSent() {
    return tracker.settled() != 0;
  }

  /**
   * Looks for failures if nothing has finished since the last call, and returns whether the queue
   * is in use. For the monitor.
   */
  public boolean inspect() {
    long settled = tracker.settled();
    if (settled != seenSettled) {
      seenSettled = settled;
      return true;
    }
    lock.lock();
    long given = submitted;
    lock.unlock();
    if (settled < given && given == seenSubmitted) {
      completions.collect();
    }
    seenSubmitted = given;
    return settled < given;
  }

  @Override
  public void submitBatch() {
    if (started && !list.isEmpty()) {
      long flags = list.last() + IbvSendWr.SEND_FLAGS;
      Memory.putInt(flags, Memory.getInt(flags) | IBV_SEND_SIGNALED);
      submitted(ops.postSend(qp, list.seal(), list.refusedOut()), listedUpTo);
      monitor.alert();
    }
  }

  private void chain(SendBurst burst) {
    try {
      for (int i = 0; i < burst.count(); i++) {
        SendRequest request = burst.select(i);
        encode(request);
        list.add(WorkId.of(WorkId.SEND, tracker.posted()));
        record(request);
        int alike = burst.count() - i - 2;
        if (alike > 0 && request.pieces().total() != 0) {
          // Those up to the last, which has flags of its own, differ only in id and address.
          list.repeatSend(tracker.posted(), burst.stride(), alike);
          tracker.appendSilentSends(request.id() + 1, request.length(), alike);
          i += alike;
        }
      }
    } finally {
      // Inline data can throw part of the way, and those before it are posted.
      if (!list.isEmpty() && !stopped) {
        listedUpTo = tracker.posted();
      }
      if (!burst.isBatched()) {
        submitBatch();
      }
    }
  }

  private void record(SendRequest request) {
    tracker.append(
        request.id(), request.operation(), request.length(), request.has(SendRequest.UNSIGNALLED));
  }

  /** Finds the faults that cards disagree on, or that one could miss once a key is reused. */
  private static Status faultOf(SendRequest request) {
    if (request.pieces().anyClosed()) {
      return Status.LOCAL_PROTECTION_ERROR;
    }
    boolean atomic =
        request.operation() == Operation.COMPARE_AND_SWAP
            || request.operation() == Operation.FETCH_AND_ADD;
    return atomic && request.remoteAddress() % Long.BYTES != 0
        ? Status.REMOTE_INVALID_REQUEST
        : Status.SUCCESS;
  }

  private void encode(SendRequest request) {
    long work = list.next();
    Operation operation = request.operation();
    int flags =
        (request.has(SendRequest.UNSIGNALLED) && mayGoUnsignalled(operation)
                ? 0
                : IBV_SEND_SIGNALED)
            | (fenceOwed || request.has(SendRequest.FENCED) ? fence(operation) : 0)
            | (request.has(SendRequest.SOLICITED) ? IBV_SEND_SOLICITED : 0);
    if (request.has(SendRequest.INLINE) && request.length() != 0) {
      list.putInline(request.inlineMemory(), request.inlineOffset(), request.length());
      flags |= IBV_SEND_INLINE;
    } else {
      list.putPieces(request.pieces());
    }
    Memory.putInt(work + IbvSendWr.SEND_FLAGS, flags);
    Memory.putInt(work + IbvSendWr.OPCODE, encodeOperation(work, request));
  }

  /**
   * Soft-iWARP ends the connection at a fenced read. Its reads finish in order and it has no
   * atomics, so the fence can wait for the next request of another kind.
   */
  private int fence(Operation operation) {
    fenceOwed = operation == Operation.READ && !fencesReads;
    return fenceOwed ? 0 : IBV_SEND_FENCE;
  }

  /** Writes the fields that depend on the operation, and returns its code. */
  private int encodeOperation(long work, SendRequest request) {
    Operation operation = request.operation();
    boolean immediate = request.has(SendRequest.IMMEDIATE);
    if (immediate) {
      Memory.putInt(work + IbvSendWr.IMM_DATA, Integer.reverseBytes(request.tag()));
    }
    if (operation == Operation.SEND) {
      if (request.has(SendRequest.INVALIDATE)) {
        Memory.putInt(work + IbvSendWr.INVALIDATE_RKEY, request.tag());
        // Soft-iWARP's provider looks for the key here.
        Memory.putInt(work + IbvSendWr.WR__RDMA__RKEY, request.tag());
        return IBV_WR_SEND_WITH_INV;
      }
      return immediate ? IBV_WR_SEND_WITH_IMM : IBV_WR_SEND;
    } else if (operation != Operation.WRITE && operation != Operation.READ) {
      return encodeAtomic(work, request);
    }
    Memory.putLong(work + IbvSendWr.WR__RDMA__REMOTE_ADDR, request.remoteAddress());
    Memory.putInt(work + IbvSendWr.WR__RDMA__RKEY, request.remoteKey());
    if (operation == Operation.WRITE) {
      return immediate ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE;
    }
    if (readsNeedSinks && request.length() != 0) {
      list.putKey(tracker.openSink(request.pieces()));
    }
    return IBV_WR_RDMA_READ;
  }

  private static void aim(long work, Target target) {
    Memory.putLong(work + IbvSendWr.WR__UD__AH, ((AddressHandle) target.path()).address());
    Memory.putInt(work + IbvSendWr.WR__UD__REMOTE_QPN, target.queuePair());
    Memory.putInt(work + IbvSendWr.WR__UD__REMOTE_QKEY, target.queueKey());
  }

  private static int encodeAtomic(long work, SendRequest request) {
    boolean swaps = request.operation() == Operation.COMPARE_AND_SWAP;
    Memory.putLong(work + IbvSendWr.WR__ATOMIC__REMOTE_ADDR, request.remoteAddress());
    Memory.putInt(work + IbvSendWr.WR__ATOMIC__RKEY, request.remoteKey());
    Memory.putLong(
        work + IbvSendWr.WR__ATOMIC__COMPARE_ADD, swaps ? request.expected() : request.operand());
    Memory.putLong(work + IbvSendWr.WR__ATOMIC__SWAP, swaps ? request.operand() : 0);
    return swaps ? IBV_WR_ATOMIC_CMP_AND_SWP : IBV_WR_ATOMIC_FETCH_AND_ADD;
  }

  private static WorkList newList(IbverbsDevice device, ConnectionOptions options) {
    return new WorkList(
        options.sendDepth(),
        IbvSendWr.SIZE,
        options.maxPieces(),
        options.maxInline(),
        device.card());
  }
}
