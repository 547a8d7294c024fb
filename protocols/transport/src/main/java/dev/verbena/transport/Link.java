package dev.verbena.transport;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.runtime.SharedPoller;
import dev.verbena.transport.errors.Errors;
import dev.verbena.transport.poll.TransportPoller;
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
  // The first ids of three ranges. In the first two, an id adds its place in a burst.
  static final long RECEIVES = Long.MIN_VALUE;
  static final long SENDS = 0;
  static final long FIRST_SHARED = 1L << Integer.SIZE;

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
  private final Grants grants;
  private final TransportPoller poller;
  private final OpQueue sends;
  private final OpQueue receives;
  private final Handover handover;
  private final Runnable swept;
  private final AtomicLong errors = new AtomicLong();
  private volatile @Nullable DeviceContext context;
  private volatile @Nullable QueuePairBinding binding;
  private @Nullable Connection connection;
  private volatile @Nullable RdmaException failure;
  private SharedReceives.@Nullable OnDevice shared;
  private Stage stage = Stage.SETTING_UP;

  /** The last argument runs after the last operation's callback, as a callback. */
  Link(Peer peer, DeviceContexts contexts, @Nullable DeviceContext context, Runnable swept) {
    this.peer = peer;
    this.context = context;
    this.swept = swept;
    poller = contexts.poller;
    grants = contexts.grants;
    callbacks = new Callbacks(peer, poller, contexts.options.workers);
    sends = new OpQueue(contexts.options.connection.sendDepth());
    receives = new OpQueue(contexts.options.connection.receiveDepth());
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
    SharedPoller threads = poller.shared;
    if (threads.isRunner()) {
      return postHere(kind, data, address, key, onSuccess, onError);
    } else if (!(onSuccess instanceof Callbacks.Direct)) {
      threads.handOverIfLeased();
    } else if (threads.tryEnter()) {
      try {
        return postHere(kind, data, address, key, onSuccess, onError);
      } finally {
        threads.exit();
      }
    }
    return handover.offer(kind, data, address, key, onSuccess, onError);
  }

  private boolean postHere(
      int kind,
      Data data,
      long address,
      int key,
      OnSuccess<Data> onSuccess,
      OnError<Data> onError) {
    if (stage == Stage.SWEPT) {
      throw whyEnded();
    } else if (handover.hasAny()) {
      catchUp();
    }
    OpQueue queue = queue(kind);
    if (queue.size() + (poller.shared.isOwnThread() ? 0 : queue.undelivered.get()) >= queue.depth) {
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
    OpQueue queue = id < SENDS ? receives : sends;
    if (completion.queuePair() != connection) {
      return;
    }
    boolean succeeded = completion.succeeded();
    // The sends before this one in its burst have succeeded, or they would have been reported.
    for (long before = id; before > SENDS && !queue.broken; before--) {
      callbacks.finishOldest(queue, -1, null);
    }
    if (queue.broken) {
      return;
    } else if (!succeeded) {
      queue.broken = true;
      return;
    }
    if (queue == receives) {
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
  }

  /** Moves to a connection that is about to connect or accept, and gives it the receives. */
  void attach(QueuePairBinding next) {
    if (stage != Stage.SETTING_UP) {
      throw whyEnded();
    }
    context = next.context();
    binding = next;
    connection = next.connection();
    shared = next.sharedReceives();
    next.connection().attach(this);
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

  Optional<DeviceContext> context() {
    return Optional.ofNullable(context);
  }

  /** Returns the most bytes in an operation, as far as is known yet. */
  long maxMessage() {
    DeviceContext on = context;
    return on == null ? Long.MAX_VALUE : on.maxMessage;
  }

  @Nullable Connection connection() {
    QueuePairBinding current = binding;
    return current == null ? null : current.connection();
  }

  Optional<RdmaException> failure() {
    return Optional.ofNullable(failure);
  }

  RdmaException whyEnded() {
    return failure().orElseGet(() -> Errors.disconnected(peer.name()));
  }

  Statistics statistics() {
    return StatisticsSnapshot.of(connection(), errors.get(), callbacks.threw());
  }

  private void start(OpQueue queue) {
    QueuePairBinding on = binding;
    boolean ready = stage == Stage.OPEN || (stage == Stage.SETTING_UP && queue == receives);
    if (!ready || on == null) {
      return;
    }
    try {
      queue.start(on);
    } catch (RuntimeException e) {
      // An attempt that failed is closed, and its receives will start again on the next.
      if (stage == Stage.OPEN || on.connection().state() != Connection.State.CLOSED) {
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
    QueuePairBinding current = binding;
    boolean wasOpen = stage != Stage.SETTING_UP;
    stage = Stage.DRAINED;
    failure = current != null && wasOpen ? current.connection().failure().orElse(cause) : cause;
    if (current != null) {
      current.close();
      grants.endAll(current.connection());
      context()
          .orElseThrow()
          .drain(() -> shared == null && sends.isSettled() && receives.isSettled());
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
        peer.contexts.counts.errors.incrementAndGet();
        callbacks.finishOldest(queue, -1, why);
      }
    }
    callbacks.execute(swept);
  }
}
