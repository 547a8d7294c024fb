package dev.verbena.ibverbs.qp;

import static dev.verbena.ibverbs.binding.Constants.IBV_QPT_RC;
import static dev.verbena.ibverbs.binding.Constants.IBV_QPT_UD;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.CallFailures;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Structs.IbvQp;
import dev.verbena.ibverbs.card.Card;
import dev.verbena.ibverbs.memory.IbverbsDomain;
import dev.verbena.ibverbs.queue.CompletionStore;
import dev.verbena.ibverbs.queue.IbverbsCompletionQueue;
import dev.verbena.ibverbs.queue.IbverbsSharedReceiveQueue;
import dev.verbena.ibverbs.queue.ReceiveQueue;
import dev.verbena.ibverbs.queue.SendQueue;
import dev.verbena.ibverbs.queue.WorkId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queue pair in C, with the work queues that feed it and the records of what it holds. */
public final class QueuePair {
  private final Handle handle;
  private final int number;
  private final QueuePairStates states;
  private final IbverbsCompletionQueue sendQueue;
  private final IbverbsCompletionQueue receiveQueue;
  private final SendQueue sends;
  private final WindowBinder binder;
  private final @Nullable ReceiveQueue ownReceives;
  private final CompletionStore sendRecords;
  private final CompletionStore receiveRecords;
  private volatile boolean mayTakeSharedReceives;

  QueuePair(IbverbsDevice device, QueuePairOwner owner, ConnectionSetup setup) {
    Card card = device.card();
    sendQueue = (IbverbsCompletionQueue) setup.sendCompletions();
    receiveQueue = (IbverbsCompletionQueue) setup.receiveCompletions();
    var shared = (IbverbsSharedReceiveQueue) setup.sharedReceives();
    handle = create(card, owner.carriesDatagrams() ? IBV_QPT_UD : IBV_QPT_RC, setup, shared);
    try {
      number = Memory.getInt(handle.address() + IbvQp.QP_NUM);
      states = new QueuePairStates(card, handle.address(), setup.options());
      int errno = owner.carriesDatagrams() ? 0 : states.initialise();
      if (errno != 0) {
        throw CallFailures.of("initialise a queue pair", errno);
      }
      sends = new SendQueue(device, owner, sendQueue, handle.address(), setup.options());
      binder = new WindowBinder(card, owner, sendQueue, sends, setup.options().timeout());
      sendRecords = sends.tracker;
      if (shared == null) {
        ownReceives =
            new ReceiveQueue(card, owner, receiveQueue, handle.address(), setup.options());
        receiveRecords = ownReceives.tracker;
      } else {
        ownReceives = null;
        receiveRecords = shared.newTap(owner);
      }
    } catch (RuntimeException | Error e) {
      handle.close();
      throw e;
    }
    // iWARP has no event for the last one.
    mayTakeSharedReceives = shared != null && !card.isIwarp();
    sendQueue.attach(this);
    receiveQueue.attach(this);
  }

  public Handle handle() {
    return handle;
  }

  public int number() {
    return number;
  }

  public QueuePairStates states() {
    return states;
  }

  public SendQueue sends() {
    return sends;
  }

  public WindowBinder binder() {
    return binder;
  }

  public boolean postReceive(ReceiveRequest request) {
    return Objects.requireNonNull(ownReceives).post(request);
  }

  public int receivesQueued() {
    return ownReceives == null ? 0 : ownReceives.tracker.used();
  }

  public void submitReceives() {
    if (ownReceives != null) {
      ownReceives.submit();
    }
  }

  /** Returns the records that a request of this queue pair is in. */
  public CompletionStore sourceOf(long workId) {
    return switch (WorkId.kind(workId)) {
      case WorkId.SEND -> sendRecords;
      case WorkId.RECEIVE -> receiveRecords;
      default -> binder;
    };
  }

  /** Keeps new requests from the card, says goodbye, and has the card flush the rest. */
  void stop(Runnable goodbye) {
    sends.stop();
    if (ownReceives != null) {
      ownReceives.stop();
    }
    goodbye.run();
    states.fail();
  }

  void lastSharedReceiveTaken() {
    mayTakeSharedReceives = false;
  }

  /** Returns whether the card has reported on every request that it was given. */
  boolean isFlushed() {
    boolean quiet = !mayTakeSharedReceives;
    collect();
    return quiet && sends.isIdle() && (ownReceives == null || ownReceives.isIdle());
  }

  /** Frees the queue pair, and completes as flushed whatever the card has not reported on. */
  void destroy() {
    binder.freeWindows();
    // Some providers drop a destroyed queue pair's completions, and others add some.
    collect();
    handle.close();
    collect();
    sendQueue.detach(this, sendRecords);
    sendQueue.detach(this, binder);
    receiveQueue.detach(this, receiveRecords);
  }

  void wakePollers() {
    sendQueue.wakeFor(sendRecords);
    receiveQueue.wakeFor(receiveRecords);
  }

  private void collect() {
    sendQueue.collect();
    if (receiveQueue != sendQueue) {
      receiveQueue.collect();
    }
  }

  private Handle create(
      Card card, int type, ConnectionSetup setup, @Nullable IbverbsSharedReceiveQueue shared) {
    ConnectionOptions options = setup.options();
    var shape =
        new QueuePairShape(
            type,
            options.sendDepth() + card.bindPlaces(),
            options.receiveDepth(),
            options.maxPieces(),
            options.maxInline());
    Handle pd = ((IbverbsDomain) setup.domain()).handle();
    Handle sendCq = sendQueue.handle();
    Handle receiveCq = receiveQueue.handle();
    long srq = shared == null ? 0 : shared.handle().address();
    long qp = shape.create(pd.address(), sendCq.address(), receiveCq.address(), srq);
    if (qp < 0) {
      throw CallFailures.ofQueue(shape.toString(), (int) -qp);
    }
    return new Handle(
        qp, Call.IBV_DESTROY_QP::attempt, sendCq, receiveCq, shared == null ? pd : shared.handle());
  }
}
