package dev.verbena.ibverbs;

import static dev.verbena.ibverbs.Constants.IBV_QPT_RC;
import static dev.verbena.ibverbs.Constants.IBV_QPT_UD;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.ibverbs.Structs.IbvQp;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queue pair in C, with the lanes that feed it and the records of what it holds. */
final class QueuePair {
  private final Handle handle;
  private final int number;
  private final QueuePairStates states;
  private final IbverbsCompletionQueue sendQueue;
  private final IbverbsCompletionQueue receiveQueue;
  private final SendLane sends;
  private final WindowBinder binder;
  private final @Nullable ReceiveLane ownReceives;
  private final CompletionSource sendRecords;
  private final CompletionSource receiveRecords;
  private volatile boolean mayTakeSharedReceives;

  QueuePair(IbverbsDevice device, Lifetime owner, ConnectionSetup setup) {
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
      sends = new SendLane(device, owner, sendQueue, handle.address(), setup.options());
      binder = new WindowBinder(card, owner, sendQueue, sends, setup.options().timeout());
      sendRecords = sends.ledger;
      if (shared == null) {
        ownReceives = new ReceiveLane(card, owner, receiveQueue, handle.address(), setup.options());
        receiveRecords = ownReceives.ledger;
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

  Handle handle() {
    return handle;
  }

  int number() {
    return number;
  }

  QueuePairStates states() {
    return states;
  }

  SendLane sends() {
    return sends;
  }

  WindowBinder binder() {
    return binder;
  }

  boolean postReceive(ReceiveRequest request) {
    return Objects.requireNonNull(ownReceives).post(request);
  }

  int receivesQueued() {
    return ownReceives == null ? 0 : ownReceives.ledger.used();
  }

  void submitReceives() {
    if (ownReceives != null) {
      ownReceives.submit();
    }
  }

  /** Returns the records that a request of this queue pair is in. */
  CompletionSource sourceOf(long workId) {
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
