package dev.verbena.transport;

import dev.verbena.core.RdmaException;
import dev.verbena.runtime.SharedPoller;
import dev.verbena.runtime.Signal;
import dev.verbena.transport.errors.Errors;
import dev.verbena.transport.poll.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The future and the blocking forms of an operation, each as a pair of callbacks. */
final class Waiter {
  private static final long FIRST_PAUSE_NS = 20_000;
  private static final long LONGEST_PAUSE_NS = 5_000_000;

  private Waiter() {}

  static <D extends Data> CompletableFuture<D> async(
      Peer peer, int kind, D data, @Nullable RemoteBuffer remote) {
    Promise<D> waiter = new Promise<>();
    try {
      if (!peer.post(kind, data, remote, waiter, waiter)) {
        throw Errors.queueFull(peer.name(), kind == Op.RECEIVE ? "receiveDepth" : "sendDepth");
      }
    } catch (RdmaException e) {
      waiter.future.completeExceptionally(e);
    }
    return waiter.future;
  }

  static <D extends Data> D block(
      Peer peer, int kind, D data, @Nullable RemoteBuffer remote, Duration timeout)
      throws InterruptedException {
    Deadline deadline = new Deadline(timeout);
    Blocked waiter = new Blocked();
    SharedPoller poller = peer.contexts.poller.shared;
    // Waiting for room by pauses keeps any thought of waiters out of the callback path.
    for (long pauseNs = FIRST_PAUSE_NS; ; pauseNs = Math.min(2 * pauseNs, LONGEST_PAUSE_NS)) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      } else if (peer.post(kind, data, remote, waiter, waiter)) {
        break;
      } else if (deadline.leftNs() <= 0) {
        throw late(peer, "Waiting for room in the queue", timeout);
      }
      poller.await(waiter.done, waiter, pauseNs);
    }
    try {
      if (poller.await(waiter.done, waiter, deadline.leftNs())) {
        if (waiter.failure != null) {
          throw Errors.here(waiter.failure);
        }
        return data;
      }
      RdmaException late =
          late(peer, kind == Op.RECEIVE ? "Waiting for a message" : "An operation", timeout);
      if (waiter.finishedAllTheSame(peer, late)) {
        return data;
      }
      throw late;
    } catch (InterruptedException e) {
      if (waiter.finishedAllTheSame(peer, null)) {
        Thread.currentThread().interrupt();
        return data;
      }
      throw e;
    }
  }

  private static RdmaException late(Peer peer, String what, Duration timeout) {
    return Errors.timedOut(
        what + " on the connection with " + peer.name(),
        timeout,
        "Check that the peer receives and answers, or raise the timeout.");
  }

  private static final class Promise<D extends Data> implements OnSuccess<D>, OnError<D> {
    final CompletableFuture<D> future = new CompletableFuture<>();

    @Override
    public void succeeded(Peer peer, D data) {
      future.complete(data);
    }

    @Override
    public void failed(Peer peer, D data, RdmaException failure) {
      future.completeExceptionally(failure);
    }
  }

  /** A blocked thread is woken at once, as it may be the worker that callbacks are waiting for. */
  private static final class Blocked
      implements OnSuccess<Data>, OnError<Data>, Callbacks.Direct, BooleanSupplier {
    final Signal done = new Signal();
    @Nullable RdmaException failure;
    private volatile boolean finished;

    @Override
    public void succeeded(Peer peer, Data data) {
      finished = true;
      done.signalAll();
    }

    @Override
    public void failed(Peer peer, Data data, RdmaException cause) {
      failure = cause;
      succeeded(peer, data);
    }

    @Override
    public boolean getAsBoolean() {
      return finished;
    }

    /** Takes the data back from the device, which only ending the connection does. */
    boolean finishedAllTheSame(Peer peer, @Nullable RdmaException cause) {
      peer.link.abort(cause);
      // Not for the operation's own failure, which may be queued behind the worker that waits here.
      Ending.awaitUninterruptibly(
          peer.link.drained, new Deadline(peer.contexts.timeout()), () -> {});
      return finished && failure == null;
    }
  }
}
