package dev.verbena.transport;

import dev.verbena.core.RdmaException;
import dev.verbena.runtime.Log;
import dev.verbena.transport.poll.TransportPoller;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Runs one peer's callbacks, one at a time and in order, on the polling thread or on workers. */
final class Callbacks implements Runnable {
  /** Marks a callback of our own, which never blocks and so never goes to a worker. */
  interface Direct {}

  /** So that a busy peer does not keep a worker from the others. */
  private static final int CALLS_PER_TURN = 64;

  private static final ThreadLocal<Boolean> ON_WORKER = ThreadLocal.withInitial(() -> false);

  /** A task, or else an operation's callback. */
  private static final class Call {
    final Op op = new Op();
    @Nullable OpQueue queue;
    @Nullable RdmaException failure;
    @Nullable Runnable task;
  }

  private final Peer peer;
  private final TransportPoller poller;
  private final boolean hasWorkers;
  private final Executor executor;
  private final AtomicLong threw = new AtomicLong();
  // Bounded, since an operation counts towards its queue's depth until its callback starts.
  private final Queue<Call> waiting = new ArrayDeque<>(0);
  private final Queue<Call> spare = new ArrayDeque<>(0);
  private boolean running;

  Callbacks(Peer peer, TransportPoller poller, @Nullable Executor workers) {
    this.peer = peer;
    this.poller = poller;
    hasWorkers = workers != null;
    executor = workers != null ? workers : poller::executeCallbacks;
  }

  /** Returns whether the caller is a callback, which must not wait for other callbacks. */
  static boolean areRunningHere() {
    return TransportPoller.isAnyPollingThread() || ON_WORKER.get();
  }

  long threw() {
    return threw.get();
  }

  /** Takes a queue's oldest operation out, and calls it back. */
  void finishOldest(OpQueue queue, long received, @Nullable RdmaException failure) {
    Op op = queue.oldest();
    if (received >= 0) {
      op.data.filled(received);
    }
    if (mayRunHere() || op.onSuccess instanceof Direct) {
      queue.removeOldest();
      invoke(op, failure);
      return;
    }
    Call call = newCall();
    call.op.set(op);
    call.queue = queue;
    call.failure = failure;
    queue.undelivered.incrementAndGet();
    queue.removeOldest();
    enqueue(call);
  }

  /** Runs a task in its turn among the callbacks. The polling thread calls it. */
  void execute(Runnable task) {
    if (mayRunHere()) {
      guard(task);
    } else {
      Call call = newCall();
      call.task = task;
      enqueue(call);
    }
  }

  /** Runs the program's code here and now. */
  void guard(Runnable task) {
    try {
      task.run();
    } catch (Throwable thrown) {
      report(thrown);
    }
  }

  void report(Throwable thrown) {
    threw.incrementAndGet();
    peer.contexts.counts.callbacksThatThrew.incrementAndGet();
    Log.warning("A callback threw, for the " + peer, thrown);
  }

  @Override
  public void run() {
    ON_WORKER.set(true);
    try {
      do {
        for (int i = 0; i < CALLS_PER_TURN; i++) {
          if (!runNext()) {
            return;
          }
        }
      } while (!submit());
    } finally {
      ON_WORKER.set(false);
    }
  }

  /** Without workers, only threads that are polling change {@link #running}. */
  private boolean mayRunHere() {
    return !hasWorkers && !running && poller.shared.isOwnThread();
  }

  private void invoke(Op op, @Nullable RdmaException failure) {
    try {
      if (failure == null) {
        op.onSuccess.succeeded(peer, op.data);
      } else {
        op.onError.failed(peer, op.data, failure);
      }
    } catch (Throwable thrown) {
      report(thrown);
    }
  }

  private synchronized Call newCall() {
    return spare.isEmpty() ? new Call() : spare.remove();
  }

  private void enqueue(Call call) {
    synchronized (this) {
      waiting.add(call);
      if (running) {
        return;
      }
      running = true;
    }
    if (!submit()) {
      run();
    }
  }

  /** Returns false if the pool is full or shut down. No callback may be lost to that. */
  private boolean submit() {
    try {
      executor.execute(this);
      return true;
    } catch (RejectedExecutionException _) {
      return false;
    }
  }

  private boolean runNext() {
    Call call;
    synchronized (this) {
      call = waiting.poll();
      if (call == null) {
        running = false;
        return false;
      }
    }
    if (call.task != null) {
      guard(call.task);
      call.task = null;
    } else {
      Objects.requireNonNull(call.queue).undelivered.decrementAndGet();
      invoke(call.op, call.failure);
    }
    synchronized (this) {
      spare.add(call);
    }
    return true;
  }
}
