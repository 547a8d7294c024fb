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
import dev.verbena.ibverbs.queue.CardQueues;
import dev.verbena.ibverbs.queue.CompletionStore;
import dev.verbena.ibverbs.queue.IbverbsCompletionQueue;
import dev.verbena.ibverbs.queue.IbverbsSharedReceiveQueue;
import dev.verbena.ibverbs.queue.ReceiveQueue;
import dev.verbena.ibverbs.queue.SendQueue;
import dev.verbena.ibverbs.queue.WorkId;
import java.util.ArrayList;
import java.util.List;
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
  private final KeepAlive keepAlive;
  private final @Nullable ReceiveQueue ownReceives;
  private final CompletionStore sendRecords;
  private final CompletionStore receiveRecords;
  private final List<CardQueues.Claim> claims = new ArrayList<>(2);
  private volatile boolean mayTakeSharedReceives;

  QueuePair(IbverbsDevice device, QueuePairOwner owner, ConnectionSetup setup) {
    Card card = device.card();
    sendQueue = (IbverbsCompletionQueue) setup.sendCompletions();
    receiveQueue = (IbverbsCompletionQueue) setup.receiveCompletions();
    var shared = (IbverbsSharedReceiveQueue) setup.sharedReceives();
    try {
      claimPlaces(setup);
      handle = create(card, owner.carriesDatagrams() ? IBV_QPT_UD : IBV_QPT_RC, setup, shared);
    } catch (RuntimeException | Error e) {
      giveBackPlaces();
      throw e;
    }
    try {
      number = Memory.getInt(handle.address() + IbvQp.QP_NUM);
      states = new QueuePairStates(card, handle.address(), setup.options());
      int errno = owner.carriesDatagrams() ? 0 : states.initialise();
      if (errno != 0) {
        throw CallFailures.of("initialise a queue pair", errno);
      }
      sends = new SendQueue(device, owner, sendQueue, handle.address(), setup.options());
      binder = new WindowBinder(card, owner, sendQueue, sends, setup.options().timeout());
      keepAlive = new KeepAlive(device, owner, sendQueue, sends, setup.options().peerTimeout());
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
      giveBackPlaces();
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

  /** Starts to probe the peer. One that a connection manager set up always allows such writes. */
  public void keepAlive() {
    keepAlive.start();
  }

  public boolean postReceive(ReceiveRequest request) {
    return Objects.requireNonNull(ownReceives).post(request);
  }

  public int postReceives(ReceiveRequest request, int count, long stride) {
    return Objects.requireNonNull(ownReceives).post(request, count, stride);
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
      case WorkId.PROBE -> keepAlive;
      default -> binder;
    };
  }

  /** Keeps new requests from the card, says goodbye, and has the card flush the rest. */
  void stop(Runnable goodbye) {
    keepAlive.stop();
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
    sendQueue.detach(this, keepAlive);
    receiveQueue.detach(this, receiveRecords);
    giveBackPlaces();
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

  private void claimPlaces(ConnectionSetup setup) {
    Object receiver = Objects.requireNonNullElseGet(setup.sharedReceives(), Object::new);
    int sendDepth = setup.options().sendDepth();
    int receiveDepth = setup.receiveDepth();
    CardQueues receiveParts = receiveQueue.parts();
    if (sendQueue == receiveQueue) {
      claims.add(receiveParts.claim(this, sendDepth, receiver, receiveDepth));
      claims.add(receiveParts.claimBeside(claims.getFirst(), receiver, receiveDepth));
    } else {
      claims.add(sendQueue.parts().claim(this, sendDepth, receiver, 0));
      claims.add(receiveParts.claim(receiver, receiveDepth, this, 0));
    }
  }

  private void giveBackPlaces() {
    claims.forEach(CardQueues.Claim::close);
  }

  private Handle create(
      Card card, int type, ConnectionSetup setup, @Nullable IbverbsSharedReceiveQueue shared) {
    ConnectionOptions options = setup.options();
    var shape =
        new QueuePairShape(
            type,
            options.sendDepth() + Card.SPARE_PLACES,
            options.receiveDepth(),
            options.maxPieces(),
            options.maxInline());
    Handle pd = ((IbverbsDomain) setup.domain()).handle();
    Handle sendCq = claims.getFirst().handle();
    Handle receiveCq = claims.getLast().handle();
    long srq = shared == null ? 0 : shared.handle().address();
    long qp = shape.create(card, pd.address(), sendCq.address(), receiveCq.address(), srq);
    if (qp < 0) {
      throw CallFailures.ofQueue(shape.toString(), (int) -qp);
    }
    return new Handle(
        qp, Call.IBV_DESTROY_QP::attempt, sendCq, receiveCq, shared == null ? pd : shared.handle());
  }
}
