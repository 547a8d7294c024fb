package dev.verbena.core;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;

/**
 * A reliable connection: a queue pair, and the link to its one peer.
 *
 * <p>Every request posted completes exactly once (or silently, if unsignalled and successful). The
 * first failure ends the connection at both ends and flushes the rest. All of those completions can
 * be polled by the time the end is announced.
 *
 * <p>One thread at a time may use the send queue ({@link #work}, {@link #submit}, {@link #bind}),
 * and one at a time the receive queue. Any thread may call the other methods. Futures complete on
 * the device's event thread: do not block it.
 */
public interface Connection extends QueuePair {
  /** A connection's stages. It only moves forward. */
  enum State {
    /** Made, and able to take receives. */
    NEW,
    /** Connecting or accepting. The send queue may report that it is full. */
    CONNECTING,
    /** Working. */
    CONNECTED,
    /** Ended by either end or by a failure. Requests posted now are flushed. */
    DISCONNECTED,
    /** Closed. Posting throws. */
    CLOSED
  }

  /**
   * Connects a new connection, waiting at most its options' timeout.
   *
   * @throws RdmaException if the peer refuses, rejects or does not answer
   */
  void connect(InetSocketAddress address) throws InterruptedException;

  /** Starts to connect a new connection. The future fails as {@link #connect} would. */
  CompletableFuture<Connection> connectAsync(InetSocketAddress address);

  /**
   * Returns what a peer needs to {@linkplain #connect(QueuePairAddress) connect without IP}. On
   * RoCE, {@link ConnectionOptions#localAddress} picks among the card's GIDs.
   *
   * @throws RdmaException unless the device is an InfiniBand or a RoCE card
   */
  QueuePairAddress queuePairAddress();

  /**
   * Connects a new connection with no connection manager, and so with no IP address or listener.
   * Both ends exchange their {@link #queuePairAddress} in a way of their own, and both call this.
   * It sends nothing and returns at once, so tell the peer when it may start to send.
   *
   * <p>Nothing is negotiated: give both ends the same {@link ConnectionOptions#readsInFlight}. No
   * private data travels, and an end learns of the other's close only when a request fails. {@link
   * #localAddress} and {@link #remoteAddress} hold the GIDs, with port 0.
   *
   * @throws RdmaException unless the device is an InfiniBand or a RoCE card with a path to the peer
   */
  void connect(QueuePairAddress peer);

  /**
   * Accepts a request with this new connection, waiting at most its options' timeout.
   *
   * @throws RdmaException if the peer has gone
   */
  void accept(ConnectionRequest request) throws InterruptedException;

  /** Starts to accept a request. The future fails as {@link #accept} would. */
  CompletableFuture<Connection> acceptAsync(ConnectionRequest request);

  /** Starts a request whose completion will carry {@code id}. */
  Work work(long id);

  /**
   * Lends part of a region to this connection's peer, whatever access the region itself grants. The
   * key works for a peer that learns it from a request posted afterwards. It may be called before
   * connecting or accepting.
   */
  Window bind(Region region, long offset, long length, Access... access);

  /** Returns the options that it was made with. */
  ConnectionOptions options();

  /** Returns its stage. */
  State state();

  /**
   * Returns this end's address.
   *
   * @throws IllegalStateException if it has never been connected
   */
  InetSocketAddress localAddress();

  /**
   * Returns the peer's address.
   *
   * @throws IllegalStateException if it is new
   */
  InetSocketAddress remoteAddress();

  /** Returns what the peer sent when it connected or accepted. Cards may pad it with zeros. */
  byte[] privateData();

  /**
   * Returns the TLS session, once a connection that uses TLS has been established. Its {@link
   * SSLSession#getPeerPrincipal} and certificates say who the peer is. They throw for a client of
   * which no certificate was required.
   */
  default Optional<SSLSession> tlsSession() {
    return Optional.empty();
  }

  /** Starts to end the connection, flushing unfinished requests at both ends. */
  void disconnect();

  /** Waits for the connection to end, and returns false if the time runs out. */
  boolean awaitDisconnect(Duration timeout) throws InterruptedException;

  /** Returns a future that completes, never exceptionally, when the connection has ended. */
  CompletableFuture<Connection> whenDisconnected();

  /** Returns why the connection ended, unless it is working or one end simply disconnected. */
  @Override
  Optional<RdmaException> failure();

  /** Disconnects and frees the connection. What it flushes can still be polled. */
  @Override
  void close();
}
