package dev.verbena.transport;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ListenOptions;
import dev.verbena.runtime.SpinPolicy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** How a transport and its connections work. Immutable: each setter returns a changed copy. */
public final class TransportOptions {
  private static final TransportOptions DEFAULTS =
      new TransportOptions(
          ConnectionOptions.defaults()
              .sendDepth(64)
              .receiveDepth(64)
              .maxPieces(4)
              .timeout(Duration.ofSeconds(30)),
          null,
          Duration.ofNanos(SpinPolicy.DEFAULT_NS),
          1024,
          ListenOptions.defaults());

  final ConnectionOptions connection;
  final @Nullable Executor workers;
  final Duration spin;
  final int maxPeers;
  final ListenOptions listening;

  private TransportOptions(
      ConnectionOptions connection,
      @Nullable Executor workers,
      Duration spin,
      int maxPeers,
      ListenOptions listening) {
    this.listening = listening;
    this.connection = connection;
    this.workers = workers;
    this.spin = spin;
    this.maxPeers = maxPeers;
  }

  /** Returns the defaults. */
  public static TransportOptions defaults() {
    return DEFAULTS;
  }

  /** Sets how many sends, reads and writes a peer may have unfinished. The default is 64. */
  public TransportOptions sendDepth(int operations) {
    return with(connection.sendDepth(operations));
  }

  /** Sets how many receives a peer may have waiting. The default is 64. */
  public TransportOptions receiveDepth(int receives) {
    return with(connection.receiveDepth(receives));
  }

  /** Sets how many buffers a {@link BufferList} may have. The default is 4. */
  public TransportOptions maxPieces(int buffers) {
    return with(connection.maxPieces(buffers));
  }

  /** Sets how long connecting, closing or a blocking call may take. The default is 30 seconds. */
  public TransportOptions timeout(Duration timeout) {
    return with(connection.timeout(timeout));
  }

  /** Sets about how long a peer may be unreachable before it is lost. The default is 30 seconds. */
  public TransportOptions peerTimeout(Duration timeout) {
    return with(connection.peerTimeout(timeout));
  }

  /** Sets the address that clients connect from, such as one with a privileged port. */
  public TransportOptions localAddress(InetSocketAddress address) {
    return with(connection.localAddress(address));
  }

  /**
   * Runs callbacks on a pool, where they may block, and still one at a time and in order for each
   * peer. By default they run on the polling thread. Shut the pool down after the transport.
   */
  public TransportOptions workers(Executor pool) {
    return new TransportOptions(
        connection, Objects.requireNonNull(pool), spin, maxPeers, listening);
  }

  /** Sets how long a thread polls before it sleeps, while that pays. The default is 50 µs. */
  public TransportOptions spin(Duration time) {
    if (time.isNegative()) {
      throw new IllegalArgumentException("spin must not be negative, but is " + time);
    }
    return new TransportOptions(connection, workers, time, maxPeers, listening);
  }

  /** Sets how many peers there may be at once; more are turned away. The default is 1,024. */
  public TransportOptions maxPeers(int peers) {
    if (peers < 1) {
      throw new IllegalArgumentException("maxPeers must be at least 1, not " + peers);
    }
    return new TransportOptions(connection, workers, spin, peers, listening);
  }

  /** Makes servers refuse clients from any address but these. By default all may connect. */
  public TransportOptions allowedClients(Collection<? extends InetAddress> addresses) {
    return new TransportOptions(connection, workers, spin, maxPeers, listening.peers(addresses));
  }

  private TransportOptions with(ConnectionOptions changed) {
    return new TransportOptions(changed, workers, spin, maxPeers, listening);
  }
}
