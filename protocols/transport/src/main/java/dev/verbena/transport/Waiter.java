package dev.verbena.transport;

import dev.verbena.core.RdmaException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The future and the blocking forms of an operation, as a pair of callbacks. */
class Waiter<D extends Data> implements OnSuccess<D>, OnError<D> {
  private static final long FIRST_PAUSE_NS = 20_000;
  private static final long LONGEST_PAUSE_NS = 5_000_000;

  /** A blocked thread is woken at once, as it may be the worker that callbacks are waiting for. */
  private static final class Blocked extends Waiter<Data> implements Callbacks.Direct {}

  final CompletableFuture<D> future = new CompletableFuture<>();

  static <D extends Data> CompletableFuture<D> async(
      Peer peer, int kind, D data, @Nullable RemoteBuffer remote) {
    Waiter<D> waiter = new Waiter<>();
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
    // Waiting for room by pauses keeps any thought of waiters out of the callback path.
    for (long pauseNs = FIRST_PAUSE_NS; ; pauseNs = Math.min(2 * pauseNs, LONGEST_PAUSE_NS)) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      } else if (peer.post(kind, data, remote, waiter, waiter)) {
        break;
      } else if (deadline.leftNs() <= 0) {
        throw late(peer, "Waiting for room in the queue", timeout);
      }
      LockSupport.parkNanos(pauseNs);
    }
    try {
      waiter.future.get(deadline.leftNs(), TimeUnit.NANOSECONDS);
      return data;
    } catch (ExecutionException e) {
      throw Errors.here(Errors.wrap(Objects.requireNonNullElse(e.getCause(), e)));
    } catch (TimeoutException _) {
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

  @Override
  public final void succeeded(Peer peer, D data) {
    future.complete(data);
  }

  @Override
  public final void failed(Peer peer, D data, RdmaException failure) {
    future.completeExceptionally(failure);
  }

  /** Takes the data back from the device, which only ending the connection does. */
  final boolean finishedAllTheSame(Peer peer, @Nullable RdmaException cause) {
    peer.link.abort(cause);
    // Not for the operation's own failure, which may be queued behind the worker that waits here.
    Ending.awaitUninterruptibly(peer.link.drained, new Deadline(peer.lanes.timeout()), () -> {});
    return future.state() == Future.State.SUCCESS;
  }

  private static RdmaException late(Peer peer, String what, Duration timeout) {
    return Errors.timedOut(
        what + " on the connection with " + peer.name(),
        timeout,
        "Check that the peer receives and answers, or raise the timeout.");
  }
}
