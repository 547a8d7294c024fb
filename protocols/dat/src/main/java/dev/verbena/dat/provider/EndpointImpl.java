package dev.verbena.dat.provider;

import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException;
import dev.verbena.dat.CloseFlag;
import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.DtoType;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EndpointAttributes;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.LocalTriplet;
import dev.verbena.dat.RemoteTriplet;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** An endpoint's state machine. Its {@link Link} does the posting. */
public final class EndpointImpl extends Node implements Endpoint {
  /** The remote segment of a request that has none. */
  static final RemoteTriplet NOWHERE = new RemoteTriplet(0, 0, 0);

  private static final Duration GRACE = Duration.ofSeconds(30);

  final Wiring wiring;
  private final EarlyReceives early = new EarlyReceives();
  private volatile EndpointAttributes attributes;
  private volatile State state = State.UNCONNECTED;
  private volatile @Nullable Link link;

  private EndpointImpl(Wiring wiring, EndpointAttributes attributes) {
    super(Kind.ENDPOINT, wiring.zone().lock);
    this.wiring = wiring;
    this.attributes = attributes;
  }

  static EndpointImpl create(Wiring wiring, EndpointAttributes attributes) {
    EndpointImpl endpoint = new EndpointImpl(wiring, attributes);
    wiring.configure(endpoint, attributes);
    wiring.parts().forEach(endpoint::use);
    return endpoint;
  }

  /** Returns where a 2.0 endpoint's extensions are posted. */
  public static RequestQueue extended(Endpoint endpoint) {
    EndpointImpl own = (EndpointImpl) endpoint;
    if (!own.wiring.zone().adapter.extended) {
      throw Errors.unsupported("DAT 1.2 has no extensions", "Open the adapter with Dat20.");
    }
    return own.requests();
  }

  @Override
  public State state() {
    return state;
  }

  @Override
  public EndpointAttributes attributes() {
    return attributes;
  }

  @Override
  public void modify(EndpointAttributes attributes) {
    synchronized (lock) {
      checkOpen();
      if (link != null) {
        throw Errors.wrongState(
            state, "be modified", "Modify it before it connects, or after a reset.");
      }
      early.checkFit(attributes);
      wiring.configure(this, attributes);
      this.attributes = attributes;
    }
  }

  @Override
  public Optional<InetSocketAddress> localAddress() {
    // The event that announces it can be dequeued before the lock is left.
    synchronized (lock) {
      return Optional.ofNullable(link)
          .filter(known -> known.announced)
          .map(known -> known.connection.localAddress());
    }
  }

  @Override
  public Optional<InetSocketAddress> remoteAddress() {
    return Optional.ofNullable(link).map(known -> known.connection.remoteAddress());
  }

  @Override
  public Optional<SSLSession> tlsSession() {
    return Optional.ofNullable(link).flatMap(known -> known.connection.tlsSession());
  }

  @Override
  public void connect(InetAddress address, long qualifier, Duration timeout, byte[] privateData) {
    if (!timeout.isPositive()) {
      throw Errors.invalidParameter(
          Subtype.INVALID_ARG3, "The timeout is " + timeout, "Make it positive.");
    }
    InetSocketAddress peer = new InetSocketAddress(address, Wire.port(qualifier));
    synchronized (lock) {
      require(State.UNCONNECTED, "connect");
      Rail rail = wiring.zone().adapter.activeRail();
      Errors.checkPrivateData(privateData, rail.device.limit(Limit.CONNECT_PRIVATE_DATA));
      ConnectionOptions options =
          ConnectionOptions.defaults().timeout(timeout).privateData(privateData);
      if (!rail.address.isAnyLocalAddress()) {
        options = options.localAddress(new InetSocketAddress(rail.address, 0));
      }
      begin(
          Link.open(this, rail, options),
          State.ACTIVE_CONNECTION_PENDING,
          made -> made.connectAsync(peer));
    }
  }

  @Override
  public void disconnect(CloseFlag how) {
    synchronized (lock) {
      checkOpen();
      Link current = link;
      if (current == null) {
        throw Errors.wrongState(state, "disconnect", "It has no connection to end.");
      } else if (state == State.CONNECTED && how == CloseFlag.GRACEFUL) {
        state = State.DISCONNECT_PENDING;
        current.disconnectGracefully(GRACE);
      } else if (state != State.DISCONNECTED
          && (state != State.DISCONNECT_PENDING || how == CloseFlag.ABRUPT)) {
        state = State.DISCONNECT_PENDING;
        current.connection.disconnect();
      }
    }
  }

  @Override
  public void reset() {
    synchronized (lock) {
      checkOpen();
      if (state != State.DISCONNECTED && state != State.UNCONNECTED) {
        throw Errors.wrongState(state, "be reset", "Disconnect it, and wait for the event.");
      }
      dropLink();
      state = State.UNCONNECTED;
    }
  }

  @Override
  public boolean postReceive(LocalMemoryRegion region, long offset, long length, long cookie) {
    Link current = link;
    return (current != null && wiring.shared() == null)
        ? current.receives.post(region, offset, length, cookie)
        : postEarly(List.of(new LocalTriplet(region, offset, length)), cookie);
  }

  @Override
  public boolean postReceive(List<LocalTriplet> segments, long cookie) {
    Link current = link;
    return (current != null && wiring.shared() == null)
        ? current.receives.post(segments, cookie)
        : postEarly(segments, cookie);
  }

  @Override
  public boolean postSend(
      LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags) {
    return requests().post(DtoType.SEND, region, offset, length, cookie, NOWHERE, 0, 0, flags);
  }

  @Override
  public boolean postSend(List<LocalTriplet> segments, long cookie, CompletionFlags flags) {
    return requests().post(DtoType.SEND, segments, cookie, NOWHERE, 0, flags);
  }

  @Override
  public boolean postRdmaWrite(
      LocalMemoryRegion region,
      long offset,
      long length,
      long cookie,
      RemoteTriplet target,
      CompletionFlags flags) {
    return requests().post(DtoType.RDMA_WRITE, region, offset, length, cookie, target, 0, 0, flags);
  }

  @Override
  public boolean postRdmaWrite(
      List<LocalTriplet> segments, long cookie, RemoteTriplet target, CompletionFlags flags) {
    return requests().post(DtoType.RDMA_WRITE, segments, cookie, target, 0, flags);
  }

  @Override
  public boolean postRdmaRead(
      LocalMemoryRegion region,
      long offset,
      long length,
      long cookie,
      RemoteTriplet source,
      CompletionFlags flags) {
    return requests().post(DtoType.RDMA_READ, region, offset, length, cookie, source, 0, 0, flags);
  }

  @Override
  public boolean postRdmaRead(
      List<LocalTriplet> segments, long cookie, RemoteTriplet source, CompletionFlags flags) {
    return requests().post(DtoType.RDMA_READ, segments, cookie, source, 0, flags);
  }

  @Override
  public void free() {
    synchronized (lock) {
      if (state == State.PASSIVE_CONNECTION_PENDING) {
        throw Errors.wrongState(state, "be freed", "Accept or reject its request first.");
      }
      super.free();
    }
  }

  @Override
  void release() {
    dropLink();
    early.flush(this);
    state = State.DISCONNECTED;
  }

  @Nullable Link link() {
    return link;
  }

  RequestQueue requests() {
    Link current = link;
    if (current == null || (state != State.CONNECTED && !takesRequests(current))) {
      checkOpen();
      throw Errors.wrongState(
          state, "take requests", "Post them between CONNECTION_ESTABLISHED and the disconnect.");
    }
    return current.requests;
  }

  // The methods from here on need the lock, or take it.

  void require(State wanted, String action) {
    checkOpen();
    if (state != wanted) {
      throw Errors.wrongState(
          state, action, "Use a new endpoint, or reset one that is disconnected.");
    }
  }

  /** Moves between the states that a reserved service point gives it. */
  void move(State from, State to) {
    if (state == from) {
      state = to;
    }
  }

  void begin(Link made, State pending, Function<Connection, CompletableFuture<Connection>> start) {
    early.moveTo(made);
    CompletableFuture<Connection> setup;
    try {
      setup = start.apply(made.connection);
    } catch (RdmaException | IllegalArgumentException e) {
      made.close();
      throw Errors.translate(e);
    }
    state = pending;
    link = made;
    boolean active = pending == State.ACTIVE_CONNECTION_PENDING;
    var _ =
        setup
            .thenCompose(
                connection -> {
                  established(made);
                  return connection.whenDisconnected();
                })
            .whenComplete((_, _) -> ended(made, active));
  }

  /** A dispatcher calls this too, lest a first message overtake the announcement. */
  void established(Link which) {
    synchronized (lock) {
      if (which == link && !which.announced) {
        byte[] answer =
            state == State.COMPLETION_PENDING ? new byte[0] : which.connection.privateData();
        move(State.ACTIVE_CONNECTION_PENDING, State.CONNECTED);
        move(State.COMPLETION_PENDING, State.CONNECTED);
        wiring.connections().deliver(Notice.established(this, answer));
      }
      which.announced = true;
    }
  }

  void wentDown(Rail rail) {
    Link current = link;
    if (current != null && current.rail == rail && state != State.DISCONNECTED) {
      current.brokenBy =
          new DatException(
              DatException.Type.ABORT,
              Subtype.NO_SUBTYPE,
              "The interface " + rail.name + " went down",
              "Reset the endpoint and connect again: the adapter takes its next interface.");
      current.connection.disconnect();
    }
  }

  private void ended(Link which, boolean active) {
    synchronized (lock) {
      if (which == link) {
        boolean asked = state == State.DISCONNECT_PENDING;
        state = State.DISCONNECTED;
        wiring.connections().deliver(Notice.ended(which, active, asked));
      }
    }
  }

  /** A message can arrive, and be answered, before the event thread has moved the state on. */
  private boolean takesRequests(Link current) {
    State now = state;
    return now == State.ACTIVE_CONNECTION_PENDING
        ? current.connection.state() != Connection.State.CONNECTING
        : now != State.DISCONNECT_PENDING;
  }

  private boolean postEarly(List<LocalTriplet> segments, long cookie) {
    synchronized (lock) {
      checkOpen();
      if (wiring.shared() != null) {
        throw new DatException(
            DatException.Type.INVALID_STATE,
            Subtype.INVALID_STATE_SRQ_IN_USE,
            "The endpoint has a shared receive queue",
            "Post its receives there.");
      }
      Link current = link;
      return current != null
          ? current.receives.post(segments, cookie)
          : early.add(segments, cookie, wiring.zone(), attributes);
    }
  }

  private void dropLink() {
    Link current = link;
    link = null;
    if (current != null) {
      current.close();
    }
  }
}
