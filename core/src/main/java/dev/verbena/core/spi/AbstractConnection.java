package dev.verbena.core.spi;

import dev.verbena.core.Access;
import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Limit;
import dev.verbena.core.QueuePairAddress;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.Window;
import dev.verbena.core.Work;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A connection's stages and announcements. A device moves it on by calling {@link #established} and
 * {@link #ended}, from any thread; neither blocks or runs the user's code on the caller's thread.
 */
public abstract class AbstractConnection extends AbstractQueuePair implements Connection {
  private static final int IP_HEADER_BYTES = 36;

  private final ConnectionSetup setup;
  private final ConnectionStages stages;
  private final WorkBuilder work;
  private volatile boolean canSend;
  private boolean connectBlocks;

  @SuppressWarnings("this-escape") // The helpers only keep the reference.
  protected AbstractConnection(ConnectionSetup setup) {
    super("connection", setup);
    this.setup = setup;
    stages = new ConnectionStages(this, setup.device().events());
    work = new WorkBuilder(this, setup, counters());
  }

  /** Returns the room that a request gains when no IP header goes before its private data. */
  public static int extraPrivateData(long servicePrefix) {
    return servicePrefix == ConnectionOptions.IP_SERVICE_PREFIX ? 0 : IP_HEADER_BYTES;
  }

  /** Starts to connect, without blocking. It may throw {@link RdmaException} for a failure. */
  protected abstract void startConnect(InetSocketAddress address);

  /** Returns whether {@link #awaitAnswerBriefly} will follow {@link #startConnect}. */
  protected final boolean connectBlocks() {
    return connectBlocks;
  }

  /** Lets the connecting thread take the peer's answer itself, for a few milliseconds at most. */
  protected void awaitAnswerBriefly() {}

  /** A device that can connect without a connection manager overrides this. */
  protected QueuePairAddress ownAddress() {
    throw needsManager();
  }

  /** Such a device overrides this too. It calls {@link #established}, or throws. */
  protected void connectTo(QueuePairAddress peer) {
    throw needsManager();
  }

  protected final RdmaException needsManager() {
    return new RdmaException(
        Reason.UNSUPPORTED,
        "The " + setup.device() + " device connects only to an IP address and a port",
        "Queue pair addresses need ibverbs, on an InfiniBand or a RoCE card. Listen and connect instead.");
  }

  /** Starts to accept one of this device's requests, which it now owns even if it throws. */
  protected abstract void startAccept(AbstractConnectionRequest request);

  /**
   * Tells the peer, flushes every request and then calls {@link #ended} with the cause, now or
   * soon. Called from any thread, in any stage, any number of times.
   */
  protected abstract void end(@Nullable RdmaException cause);

  /**
   * Queues as much of a burst as {@linkplain SendBurst#fit fits}, on the terms of {@link
   * #postSend}, and returns how many.
   */
  protected abstract int postSends(SendBurst burst);

  /** Binds a window. The arguments are checked, and the caller may use the send queue. */
  protected abstract AbstractWindow createWindow(
      AbstractRegion region, long offset, long length, Set<Access> access);

  /** Ends the connection if need be and frees it. Its completions must stay to be polled. */
  protected abstract void releaseConnection();

  /** Announces that the connection works. The private data is the peer's. */
  public final void established(InetSocketAddress local, byte[] privateData) {
    stages.established(local, privateData);
  }

  /**
   * Announces the end, once every request posted so far can be polled. Only the first call counts.
   *
   * @param cause null if one end simply disconnected
   */
  public final void ended(@Nullable RdmaException cause) {
    stages.ended(cause);
  }

  /** Returns the peer's address for a message, in any stage. */
  public final String peerName() {
    return stages.peerName();
  }

  @Override
  public final void connect(InetSocketAddress address) throws InterruptedException {
    connectBlocks = true;
    beginConnect(address);
    awaitAnswerBriefly();
    stages.awaitEstablished();
  }

  @Override
  public final CompletableFuture<Connection> connectAsync(InetSocketAddress address) {
    beginConnect(address);
    return stages.whenEstablished();
  }

  @Override
  public final QueuePairAddress queuePairAddress() {
    return whileOpen(this::ownAddress);
  }

  @Override
  public final void connect(QueuePairAddress peer) {
    if (options().privateData().length != 0) {
      throw new IllegalArgumentException(
          "Private data needs a connection manager: exchange it together with the addresses");
    }
    whileOpen(
        () -> {
          // A device that cannot must leave the connection new.
          var _ = ownAddress();
          stages.connecting(new InetSocketAddress(peer.gid().address(), 0), () -> {});
          canSend = true;
          try {
            connectTo(peer);
          } catch (RdmaException e) {
            end(e);
            throw e;
          }
          return this;
        });
  }

  @Override
  public final void accept(ConnectionRequest request) throws InterruptedException {
    beginAccept(request);
    stages.awaitEstablished();
  }

  @Override
  public final CompletableFuture<Connection> acceptAsync(ConnectionRequest request) {
    beginAccept(request);
    return stages.whenEstablished();
  }

  @Override
  public final Work work(long id) {
    return work.begin(id);
  }

  @Override
  public final Window bind(Region region, long offset, long length, Access... access) {
    setup.device().require(Capability.WINDOWS);
    AbstractRegion own = Pieces.check(setup.domain(), region, offset, length);
    setup.device().checkRange(Limit.REGION_SIZE, 1, length, "A window's size");
    Set<Access> flags = setup.domain().checkAccess(own.isReadOnly(), access);
    return make(() -> createWindow(own, offset, length, flags), own);
  }

  @Override
  public final ConnectionOptions options() {
    return setup.options();
  }

  @Override
  public final State state() {
    State state = stages.state();
    return state == State.DISCONNECTED && isClosed() ? State.CLOSED : state;
  }

  @Override
  public final InetSocketAddress localAddress() {
    return stages.localAddress();
  }

  @Override
  public final InetSocketAddress remoteAddress() {
    return stages.remoteAddress();
  }

  @Override
  public final byte[] privateData() {
    return stages.privateData();
  }

  @Override
  public final void disconnect() {
    end(null);
  }

  @Override
  public final boolean awaitDisconnect(Duration timeout) throws InterruptedException {
    return stages.awaitEnd(timeout);
  }

  @Override
  public final CompletableFuture<Connection> whenDisconnected() {
    return stages.whenEnded();
  }

  @Override
  public final Optional<RdmaException> failure() {
    return stages.failure();
  }

  @Override
  public final String toString() {
    return "Connection with " + peerName() + " on " + setup.device() + ", " + state();
  }

  @Override
  protected final void release() {
    canSend = false;
    try {
      releaseConnection();
    } finally {
      stages.ended(null);
    }
  }

  @Override
  public final String place() {
    return "the connection with " + peerName();
  }

  @Override
  final void checkCanSend() {
    if (!canSend) {
      checkOpen();
      if (stages.state() == State.NEW) {
        throw new IllegalStateException("Connect or accept before using the send queue");
      }
    }
  }

  private void beginConnect(InetSocketAddress address) {
    checkPrivateData(Limit.CONNECT_PRIVATE_DATA, extraPrivateData(options().servicePrefix()));
    begin(
        address,
        () -> {},
        () -> {
          AbstractDevice.checkResolved(address, Reason.UNREACHABLE);
          options()
              .localAddress()
              .ifPresent(local -> AbstractDevice.checkResolved(local, Reason.ADDRESS_UNAVAILABLE));
          startConnect(address);
        });
  }

  private void beginAccept(ConnectionRequest request) {
    if (!(request instanceof AbstractConnectionRequest own) || own.device() != setup.device()) {
      throw new IllegalArgumentException("The request came to another device than this one");
    }
    checkPrivateData(Limit.ACCEPT_PRIVATE_DATA, 0);
    begin(own.remoteAddress(), own::claim, () -> startAccept(own));
  }

  private void begin(InetSocketAddress peer, Runnable claim, Runnable start) {
    whileOpen(
        () -> {
          stages.connecting(peer, claim);
          canSend = true;
          try {
            start.run();
          } catch (RdmaException e) {
            end(e);
          }
          return this;
        });
  }

  private void checkPrivateData(Limit limit, int extra) {
    int size = options().privateData().length;
    if (size > setup.device().limit(limit) + extra) {
      setup.device().checkRange(limit, 0, size, "The private data's size");
    }
  }
}
