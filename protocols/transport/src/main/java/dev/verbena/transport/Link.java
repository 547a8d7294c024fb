package dev.verbena.transport;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A peer as the polling thread sees it: the unfinished operations, and the connection they run on.
 *
 * <p>Only successes are reported as they are polled. Whatever is still queued when the connection
 * has ended fails in one sweep, so each operation has one callback however the end came about.
 */
final class Link {
  // The ids of completions. Those of shared receives follow.
  static final long SENDS = 0;
  static final long RECEIVES = 1;
  static final long FIRST_SHARED = 2;

  private enum Stage {
    SETTING_UP,
    OPEN,
    /** Still takes operations, but starts none. */
    STOPPED,
    DRAINED,
    SWEPT
  }

  /** Completes when the device has let go of all data, and every success has been polled. */
  final CompletableFuture<Boolean> drained = new CompletableFuture<>();

  final Callbacks callbacks;
  private final Peer peer;
  private final Poller poller;
  private final OpQueue sends;
  private final OpQueue receives;
  private final Handover handover;
  private final Runnable swept;
  private final AtomicLong errors = new AtomicLong();
  private volatile @Nullable Lane lane;
  private volatile @Nullable Connection connection;
  private volatile @Nullable RdmaException failure;
  private SharedReceives.@Nullable OnDevice shared;
  private Stage stage = Stage.SETTING_UP;

  /** The last argument runs after the last operation's callback, as a callback. */
  Link(Peer peer, Lanes lanes, @Nullable Lane lane, Runnable swept) {
    this.peer = peer;
    this.lane = lane;
    this.swept = swept;
    poller = lanes.poller;
    callbacks = new Callbacks(peer, lanes.options.workers);
    sends = new OpQueue(lanes.options.connection.sendDepth());
    receives = new OpQueue(lanes.options.connection.receiveDepth());
    handover = new Handover(this, poller);
  }

  /** Takes an operation from any thread. Returns false if its queue is full. */
  boolean post(
      int kind,
      Data data,
      long address,
      int key,
      OnSuccess<Data> onSuccess,
      OnError<Data> onError) {
    if (Thread.currentThread() != poller) {
      return handover.offer(kind, data, address, key, onSuccess, onError);
    } else if (stage == Stage.SWEPT) {
      throw whyEnded();
    } else if (handover.hasAny()) {
      catchUp();
    }
    OpQueue queue = queue(kind);
    if (queue.size() >= queue.depth) {
      return false;
    }
    queue.add().set(kind, data, address, key, onSuccess, onError);
    start(queue);
    return true;
  }

  void completed(Completion completion) {
    long id = completion.id();
    if (id >= FIRST_SHARED) {
      Objects.requireNonNull(shared).completed(completion, stage == Stage.SWEPT ? null : peer);
      return;
    }
    OpQueue queue = id == SENDS ? sends : receives;
    if (queue.broken || completion.queuePair() != connection) {
      return;
    } else if (!completion.succeeded()) {
      queue.broken = true;
      return;
    }
    if (id == RECEIVES) {
      boolean message = completion.operation() == Operation.RECEIVE;
      callbacks.finishOldest(queue, message ? completion.length() : 0, null);
    } else {
      callbacks.finishOldest(queue, -1, null);
      disconnectIfSpent();
    }
    if (queue.hasUnstarted()) {
      start(queue);
    }
  }

  /** Starts what other threads have handed over. Receives go first, as sends may announce them. */
  void catchUp() {
    handover.collect();
    start(receives);
    start(sends);
    Lane on = lane;
    if (on != null) {
      on.stayAwake();
    }
  }

  /** Moves to a connection that is about to connect or accept, and gives it the receives. */
  void attach(Lane on, Connection next, SharedReceives.@Nullable OnDevice sharedReceives) {
    if (stage != Stage.SETTING_UP) {
      throw whyEnded();
    }
    lane = on;
    connection = next;
    shared = sharedReceives;
    next.attach(this);
    receives.rewind();
    catchUp();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Its future never fails.
  void established() {
    if (stage != Stage.SETTING_UP) {
      throw whyEnded();
    }
    stage = Stage.OPEN;
    catchUp();
    Objects.requireNonNull(connection).whenDisconnected().thenRun(() -> abort(null));
  }

  /**
   * Disconnects once the sends, reads and writes so far have finished. Returns whether some wait.
   */
  boolean beginClose() {
    if (stage == Stage.OPEN) {
      catchUp();
      sends.seal();
      disconnectIfSpent();
    } else {
      end(null);
    }
    return stage == Stage.OPEN;
  }

  /** Ends the connection without waiting for anything. Any thread may call it. */
  void abort(@Nullable RdmaException cause) {
    poller.execute(() -> end(cause));
  }

  OpQueue queue(int kind) {
    return kind == Op.RECEIVE ? receives : sends;
  }

  Optional<Lane> lane() {
    return Optional.ofNullable(lane);
  }

  /** Returns the most bytes in an operation, as far as is known yet. */
  long maxMessage() {
    Lane on = lane;
    return on == null ? Long.MAX_VALUE : on.maxMessage;
  }

  @Nullable Connection connection() {
    return connection;
  }

  Optional<RdmaException> failure() {
    return Optional.ofNullable(failure);
  }

  RdmaException whyEnded() {
    return failure().orElseGet(() -> Errors.disconnected(peer.name()));
  }

  Statistics statistics() {
    return Tally.of(connection, errors.get(), callbacks.threw());
  }

  private void start(OpQueue queue) {
    Connection current = connection;
    Lane on = lane;
    boolean ready = stage == Stage.OPEN || (stage == Stage.SETTING_UP && queue == receives);
    if (!ready || current == null || on == null) {
      return;
    }
    try {
      queue.start(current, on);
    } catch (RuntimeException e) {
      // An attempt that failed is closed, and its receives will start again on the next.
      if (stage == Stage.OPEN || current.state() != Connection.State.CLOSED) {
        stage = Stage.STOPPED;
        abort(Errors.wrap(e));
      }
    }
  }

  private void disconnectIfSpent() {
    if (sends.isSpent() && stage == Stage.OPEN) {
      stage = Stage.STOPPED;
      abort(null);
    }
  }

  private void end(@Nullable RdmaException cause) {
    if (stage == Stage.DRAINED || stage == Stage.SWEPT) {
      return;
    }
    Connection current = connection;
    boolean wasOpen = stage != Stage.SETTING_UP;
    stage = Stage.DRAINED;
    failure = current != null && wasOpen ? current.failure().orElse(cause) : cause;
    if (current != null) {
      current.close();
      lane().orElseThrow().drain(() -> shared == null && sends.isSettled() && receives.isSettled());
    }
    drained.complete(true);
    // Successes that wait for a worker may still start operations, which the sweep must include.
    callbacks.execute(() -> poller.execute(this::sweep));
  }

  private void sweep() {
    stage = Stage.SWEPT;
    handover.close();
    RdmaException why = whyEnded();
    for (OpQueue queue : List.of(sends, receives)) {
      queue.broken = true;
      while (queue.size() > 0) {
        errors.incrementAndGet();
        callbacks.finishOldest(queue, -1, why);
      }
    }
    callbacks.execute(swept);
  }
}
