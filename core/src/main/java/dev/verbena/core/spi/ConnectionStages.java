package dev.verbena.core.spi;

import dev.verbena.core.Connection;
import dev.verbena.core.Connection.State;
import dev.verbena.core.Event;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.runtime.Timer;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One connection's way from new to ended, and those who wait on it. */
final class ConnectionStages {
  private final AbstractConnection connection;
  private final EventHub events;
  private final CountDownLatch settled = new CountDownLatch(1);
  private final CountDownLatch over = new CountDownLatch(1);
  private final CompletableFuture<Connection> whenEstablished = new CompletableFuture<>();
  private final CompletableFuture<Connection> whenEnded = new CompletableFuture<>();
  private volatile State state = State.NEW;
  private volatile @Nullable InetSocketAddress local;
  private volatile @Nullable InetSocketAddress remote;
  private volatile @Nullable RdmaException failure;
  private byte[] privateData = new byte[0];
  private @Nullable Timer timer;
  private boolean futuresWanted;

  ConnectionStages(AbstractConnection connection, EventHub events) {
    this.connection = connection;
    this.events = events;
  }

  /** Leaves the new stage, unless {@code claim} throws. */
  synchronized void connecting(InetSocketAddress peer, Runnable claim) {
    if (state != State.NEW) {
      throw new IllegalStateException(
          "A connection connects once, and this one is " + state + "; make a new one");
    }
    claim.run();
    remote = peer;
    state = State.CONNECTING;
  }

  synchronized void established(InetSocketAddress local, byte[] privateData) {
    if (state == State.CONNECTING) {
      this.local = local;
      this.privateData = privateData;
      state = State.CONNECTED;
      if (Monitoring.mayRecord()) {
        FlightEvents.connected(connection);
      }
      announce(Event.Kind.CONNECTED, "Connected with " + peerName());
    }
  }

  synchronized void ended(@Nullable RdmaException cause) {
    if (state == State.DISCONNECTED) {
      return;
    }
    failure = cause == null && state == State.CONNECTING ? abandoned() : cause;
    state = State.DISCONNECTED;
    if (Monitoring.mayRecord()) {
      recordEnd();
    }
    announce(
        Event.Kind.DISCONNECTED,
        failure().map(RdmaException::problem).orElse("Disconnected from " + peerName()));
    over.countDown();
  }

  void awaitEstablished() throws InterruptedException {
    try {
      if (!settled.await(timeoutNs(), TimeUnit.NANOSECONDS)) {
        RdmaException late = timedOut();
        connection.end(late);
        throw late;
      }
    } catch (InterruptedException e) {
      connection.end(null);
      throw e;
    }
    if (local == null) {
      throw failure().orElseThrow();
    }
  }

  boolean awaitEnd(Duration timeout) throws InterruptedException {
    return over.await(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
  }

  synchronized CompletableFuture<Connection> whenEstablished() {
    if (state == State.CONNECTING) {
      timer = events.schedule(this::expire, timeoutNs());
    }
    return watch(whenEstablished);
  }

  synchronized CompletableFuture<Connection> whenEnded() {
    return watch(whenEnded);
  }

  State state() {
    return state;
  }

  Optional<RdmaException> failure() {
    return Optional.ofNullable(failure);
  }

  synchronized byte[] privateData() {
    return privateData.clone();
  }

  InetSocketAddress localAddress() {
    return known(local);
  }

  InetSocketAddress remoteAddress() {
    return known(remote);
  }

  String peerName() {
    InetSocketAddress peer = remote;
    return peer == null ? "no peer" : Failures.text(peer);
  }

  private CompletableFuture<Connection> watch(CompletableFuture<Connection> future) {
    if (!futuresWanted) {
      // Nothing depends on the futures yet, so catching up runs none of the user's code.
      futuresWanted = true;
      completeFutures();
    }
    return future.copy();
  }

  private void recordEnd() {
    failure().ifPresent(cause -> FlightEvents.failed(connection, cause));
    if (local != null) {
      FlightEvents.disconnected(connection);
    }
  }

  private void announce(Event.Kind kind, String description) {
    if (timer != null) {
      timer.cancel();
    }
    events.publish(kind, description, connection, null);
    if (futuresWanted) {
      events.execute(this::completeFutures);
    }
    settled.countDown();
  }

  private void completeFutures() {
    boolean ended = state == State.DISCONNECTED;
    if (local != null) {
      whenEstablished.complete(connection);
    } else if (ended) {
      failure().ifPresent(whenEstablished::completeExceptionally);
    }
    if (ended) {
      whenEnded.complete(connection);
    }
  }

  private void expire() {
    if (state == State.CONNECTING) {
      connection.end(timedOut());
    }
  }

  private long timeoutNs() {
    return TimeUnit.NANOSECONDS.convert(connection.options().timeout());
  }

  private RdmaException timedOut() {
    return Failures.timedOut(remoteAddress(), connection.options().timeout());
  }

  private RdmaException abandoned() {
    return new RdmaException(
        Reason.CLOSED,
        "The connection with " + peerName() + " was ended while it was being set up",
        "Keep both ends open until it is established.");
  }

  private static InetSocketAddress known(@Nullable InetSocketAddress address) {
    if (address == null) {
      throw new IllegalStateException("The connection has not been connected");
    }
    return address;
  }
}
