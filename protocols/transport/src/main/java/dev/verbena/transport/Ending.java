package dev.verbena.transport;

import dev.verbena.core.RdmaException;
import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Log;
import dev.verbena.runtime.Timer;
import dev.verbena.transport.errors.Errors;
import dev.verbena.transport.poll.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The end of one peer: asking for it, waiting for it, and announcing it. */
final class Ending {
  private final Peer peer;
  private final DeviceContexts contexts;
  private final List<Consumer<? super Peer>> listeners = new ArrayList<>();
  private final CompletableFuture<Peer> announced = new CompletableFuture<>();
  private final AtomicBoolean closing = new AtomicBoolean();
  private boolean over;

  Ending(Peer peer, DeviceContexts contexts) {
    this.peer = peer;
    this.contexts = contexts;
  }

  void listen(Consumer<? super Peer> listener) {
    Objects.requireNonNull(listener);
    synchronized (this) {
      if (!over) {
        listeners.add(listener);
        return;
      }
    }
    peer.link.callbacks.guard(() -> listener.accept(peer));
  }

  CompletableFuture<Peer> future() {
    return announced.copy();
  }

  void announce() {
    synchronized (this) {
      over = true;
    }
    listeners.forEach(this::listen);
    listeners.clear();
    announced.complete(peer);
  }

  boolean hasBegun() {
    return closing.get();
  }

  /** Starts a graceful close, which becomes an abrupt one when the timeout has passed. */
  private void begin() {
    if (!closing.getAndSet(true)) {
      contexts.poller.execute(this::closeGracefully);
    }
  }

  /** Closes peers side by side, and waits unless it is a callback. An interrupt hastens them. */
  static void close(List<Peer> peers, Duration timeout) {
    peers.forEach(peer -> peer.ending.begin());
    if (Callbacks.areRunningHere()) {
      return;
    }
    // The close itself may take one timeout; a second is for the callbacks.
    Deadline deadline = new Deadline(timeout.multipliedBy(2));
    for (Peer peer : peers) {
      if (!awaitUninterruptibly(peer.ending.announced, deadline, () -> peer.link.abort(null))) {
        Log.warning("A callback is holding up the close of the " + peer, null);
      }
    }
  }

  /**
   * Follows a close: throws for messages that nobody was told of. A callback did not wait for them.
   */
  static void checkDelivered(List<Peer> peers) {
    RdmaException first = null;
    for (Peer peer : peers) {
      Messenger messenger = peer.setup.messenger();
      if (messenger != null && Callbacks.areRunningHere()) {
        peer.onDisconnect(
            _ -> messenger.takeLoss().ifPresent(loss -> Log.warning(loss.problem(), loss)));
      } else if (messenger != null) {
        RdmaException loss = messenger.takeLoss().orElse(null);
        if (first == null) {
          first = loss;
        } else if (loss != null) {
          first.addSuppressed(loss);
        }
      }
    }
    if (first != null) {
      throw first;
    }
  }

  /** Returns false if the time runs out. An interrupt runs a task, and stays set. */
  static boolean awaitUninterruptibly(Future<?> future, Deadline deadline, Runnable onInterrupt) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          future.get(deadline.leftNs(), TimeUnit.NANOSECONDS);
          return true;
        } catch (InterruptedException _) {
          interrupted = true;
          onInterrupt.run();
        } catch (ExecutionException | TimeoutException _) {
          return false;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void closeGracefully() {
    Messenger messenger = peer.setup.messenger();
    if ((messenger != null && messenger.closesLater()) || peer.link.beginClose()) {
      Timer timer = EventLoop.shared().schedule(contexts.timeout(), this::giveUp);
      var _ = announced.thenRun(timer::cancel);
    }
  }

  private void giveUp() {
    peer.link.abort(
        Errors.timedOut(
            "Closing the connection with " + peer.name(),
            contexts.timeout(),
            "The peer did not take all that was sent. Check that it receives, or raise the timeout."));
  }
}
