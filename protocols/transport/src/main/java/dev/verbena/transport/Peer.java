package dev.verbena.transport;

import com.google.errorprone.annotations.CheckReturnValue;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.RdmaException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * This end of a connection.
 *
 * <p>Each of receive, send, read and write has three forms:
 *
 * <ul>
 *   <li><b>With callbacks.</b> It returns true, and exactly one of the two will be called; or
 *       false, having done nothing, when the queue is full. This form allocates nothing.
 *   <li><b>Blocking.</b> It waits for room and then for the result. An operation that has started
 *       cannot be recalled, so a timeout or an interrupt then ends the connection.
 *   <li><b>As a future,</b> which completes where a callback would run. It fails if the queue is
 *       full. Cancelling it does not stop the operation.
 * </ul>
 *
 * <p>Messages fill receives in the order of posting, and sends, reads and writes finish in theirs.
 * The first failure ends the connection. Once the error callbacks have begun, starting an operation
 * throws {@link RdmaException}.
 */
public final class Peer implements AutoCloseable {
  final DeviceContexts contexts;
  final Link link;
  final Setup setup;
  final Ending ending;
  private final int maxPieces;

  Peer(
      DeviceContexts contexts,
      @Nullable DeviceContext context,
      @Nullable ConnectionRequest request,
      Consumer<Peer> gone) {
    this.contexts = contexts;
    maxPieces = contexts.options.connection.maxPieces();
    ending = new Ending(this, contexts);
    link = new Link(this, contexts, context, () -> ended(gone));
    setup = new Setup(contexts, link, request);
  }

  /**
   * Connects a {@linkplain Transport#newPeer new peer}, on the best device that reaches the server.
   *
   * @throws RdmaException if the server refuses, rejects or does not answer
   */
  public void connect(InetSocketAddress address) throws InterruptedException {
    setup.connect(address);
  }

  /** Accepts a client now, for a {@link Server.Handler} that goes on to block. */
  public void accept() throws InterruptedException {
    setup.accept();
  }

  /** Takes all messages from shared receives. Call it before connecting or accepting. */
  public void receiveFrom(SharedReceives receives) {
    receives.checkOwner(contexts);
    setup.share(receives);
  }

  /** Posts a receive for the next message, which must fit its capacity. */
  @CheckReturnValue
  public <D extends Data> boolean receive(
      D into, OnSuccess<? super D> onSuccess, OnError<? super D> onError) {
    return post(Op.RECEIVE, into, null, onSuccess, onError);
  }

  /** Waits for the next message, for at most the transport's timeout, and returns the data. */
  public <D extends Data> D receive(D into) throws InterruptedException {
    return receive(into, contexts.timeout());
  }

  /** Waits for the next message, and returns the data. */
  public <D extends Data> D receive(D into, Duration timeout) throws InterruptedException {
    return Waiter.block(this, Op.RECEIVE, into, null, timeout);
  }

  /** Posts a receive for the next message. */
  public <D extends Data> CompletableFuture<D> receiveAsync(D into) {
    return Waiter.async(this, Op.RECEIVE, into, null);
  }

  /** Starts to send a message into the peer's next receive. */
  @CheckReturnValue
  public <D extends Data> boolean send(
      D message, OnSuccess<? super D> onSuccess, OnError<? super D> onError) {
    return post(Op.SEND, message, null, onSuccess, onError);
  }

  /** Sends a message, and returns it once it can be changed. */
  public <D extends Data> D send(D message) throws InterruptedException {
    return Waiter.block(this, Op.SEND, message, null, contexts.timeout());
  }

  /** Starts to send a message. */
  public <D extends Data> CompletableFuture<D> sendAsync(D message) {
    return Waiter.async(this, Op.SEND, message, null);
  }

  /** Starts to fetch the data's length from the start of a location. The peer is not told. */
  @CheckReturnValue
  public <D extends Data> boolean read(
      D into, RemoteBuffer from, OnSuccess<? super D> onSuccess, OnError<? super D> onError) {
    return post(Op.READ, into, Objects.requireNonNull(from), onSuccess, onError);
  }

  /** Fetches the data's length from the start of a location, and returns the data. */
  public <D extends Data> D read(D into, RemoteBuffer from) throws InterruptedException {
    return Waiter.block(this, Op.READ, into, Objects.requireNonNull(from), contexts.timeout());
  }

  /** Starts to fetch the data's length from the start of a location. */
  public <D extends Data> CompletableFuture<D> readAsync(D into, RemoteBuffer from) {
    return Waiter.async(this, Op.READ, into, Objects.requireNonNull(from));
  }

  /** Starts to write to the start of a location. It has landed when a later message arrives. */
  @CheckReturnValue
  public <D extends Data> boolean write(
      D data, RemoteBuffer to, OnSuccess<? super D> onSuccess, OnError<? super D> onError) {
    return post(Op.WRITE, data, Objects.requireNonNull(to), onSuccess, onError);
  }

  /** Writes to the start of a location, and returns the data once it can be changed. */
  public <D extends Data> D write(D data, RemoteBuffer to) throws InterruptedException {
    return Waiter.block(this, Op.WRITE, data, Objects.requireNonNull(to), contexts.timeout());
  }

  /** Starts to write to the start of a location. */
  public <D extends Data> CompletableFuture<D> writeAsync(D data, RemoteBuffer to) {
    return Waiter.async(this, Op.WRITE, data, Objects.requireNonNull(to));
  }

  /**
   * Lends a buffer to this peer, to read or write as the buffer's {@code Access} allows, and
   * returns where its contents are. The key opens this buffer or slice alone, to this peer alone,
   * until the buffer is closed or goes back to its pool.
   */
  public RemoteBuffer locate(Buffer buffer) {
    Checks.buffer(this, buffer);
    return contexts.grants.open(buffer, setup.binding());
  }

  /** Adds a callback for the end, after every operation's. If that is past, it runs at once. */
  public void onDisconnect(Consumer<? super Peer> callback) {
    ending.listen(callback);
  }

  /** Returns a future that completes, never exceptionally, after the disconnect callbacks. */
  public CompletableFuture<Peer> whenDisconnected() {
    return ending.future();
  }

  /** Returns why the connection ended, unless it is working or one end simply closed it. */
  public Optional<RdmaException> failure() {
    return link.failure();
  }

  /** Returns the name of the device that the connection is on. */
  public String device() {
    return link.context().orElseThrow(Peer::notConnected).device().name();
  }

  /** Returns this end's address. */
  public InetSocketAddress localAddress() {
    return setup.local();
  }

  /** Returns the other end's address. */
  public InetSocketAddress remoteAddress() {
    return setup.remote().orElseThrow(Peer::notConnected);
  }

  /** Returns the counts so far. */
  public Statistics statistics() {
    return link.statistics();
  }

  /**
   * Lets the sends, reads and writes that have been accepted finish, for at most the transport's
   * timeout, and disconnects. It returns after the disconnect callbacks, or at once if a callback
   * calls it. A client that was not yet accepted is rejected.
   *
   * @throws RdmaException if its {@link Messenger} accepted messages that were not delivered
   */
  @Override
  public void close() {
    Ending.close(List.of(this), contexts.timeout());
    Ending.checkDelivered(List.of(this));
  }

  @Override
  public String toString() {
    return "connection with " + name();
  }

  String name() {
    return setup.remote().map(at -> at.getHostString() + ":" + at.getPort()).orElse("no peer yet");
  }

  @SuppressWarnings("unchecked") // The callbacks get back the very data that they came with.
  boolean post(
      int kind,
      Data data,
      @Nullable RemoteBuffer remote,
      OnSuccess<?> onSuccess,
      OnError<?> onError) {
    Checks.operation(this, kind, data, remote, maxPieces);
    return link.post(
        kind,
        data,
        remote == null ? 0 : remote.address(),
        remote == null ? 0 : remote.key(),
        (OnSuccess<Data>) Objects.requireNonNull(onSuccess),
        (OnError<Data>) Objects.requireNonNull(onError));
  }

  private void ended(Consumer<Peer> gone) {
    setup.abandon();
    gone.accept(this);
    ending.announce();
  }

  static IllegalStateException notConnected() {
    return new IllegalStateException("The peer has not been connected");
  }
}
