package dev.verbena.roce;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.spi.Failures;
import dev.verbena.linux.Errno;
import dev.verbena.roce.cm.Exchange;
import dev.verbena.roce.cm.ExchangeListener;
import dev.verbena.roce.cm.Offer;
import dev.verbena.roce.cm.Path;
import dev.verbena.roce.cm.Rejection;
import dev.verbena.roce.cm.Request;
import dev.verbena.roce.port.Routes;
import dev.verbena.roce.rc.RcParameters;
import dev.verbena.roce.rc.RcTransport;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connection's exchange with the connection manager, guarded by the connection's lock. */
final class Handshake implements ExchangeListener {
  private static final int LEAST_MTU = 256;

  /** A card gives up after eight of these, and this end answers nothing while its JVM pauses. */
  private static final long LEAST_PEER_ACK_TIMEOUT_NS = 500_000_000;

  private static final SecureRandom RANDOM = new SecureRandom();

  private final RoceDevice device;
  private final RoceConnection connection;
  private final InetSocketAddress local;
  private final int queuePair;
  private final int bufferBytes;
  private final int firstIn = RANDOM.nextInt(Packet.MASK_24 + 1);
  private int mtu;
  private int trafficClass;
  private @Nullable Exchange exchange;

  // The first for the end that calls, the second for the one that accepts until it is confirmed.
  private @Nullable Route route;
  private @Nullable RoceRequest unconfirmed;

  Handshake(
      RoceDevice device,
      RoceConnection connection,
      InetSocketAddress local,
      int queuePair,
      int bufferBytes) {
    this.device = device;
    this.connection = connection;
    this.local = local;
    this.queuePair = queuePair;
    this.bufferBytes = bufferBytes;
  }

  void call(Route route, int mtu) {
    this.route = route;
    this.mtu = mtu;
    ConnectionOptions options = connection.options();
    int reads = RcTransport.readsInFlight(connection);
    Offer offer = new Offer(queuePair, firstIn, reads, reads, route.privateData(options));
    long service = options.servicePrefix() + route.target().getPort();
    trafficClass = device.settings().withEcn(options.trafficClass());
    Path path =
        new Path(
            options.trafficClass(),
            options.serviceLevel(),
            Math.max(
                LEAST_PEER_ACK_TIMEOUT_NS, TimeUnit.NANOSECONDS.convert(options.ackTimeout())));
    exchange =
        ListenerRegistry.of(route.dataPort().port())
            .manager
            .connect(
                ListenBinding.of(route.target(), device.settings().udpPort()),
                new Request(service, mtu, local.getPort(), path, offer),
                this);
    int error = exchange.sendError();
    if (error != 0 && error != Errno.EAGAIN && error != Errno.ENOBUFS) {
      connection.terminate(Routes.unreachable(route.target().getAddress(), Errno.text(error)));
    }
  }

  void accept(RoceRequest request) {
    unconfirmed = request;
    mtu = request.call.request().mtu();
    exchange = request.call.exchange();
    int own = connection.options().trafficClass();
    // As a card does, it answers in the caller's class, unless it has one of its own.
    trafficClass =
        device.settings().withEcn(own != 0 ? own : request.call.request().path().trafficClass());
    Offer theirs = request.call.request().offer();
    int reads = RcTransport.readsInFlight(connection);
    Offer offer =
        new Offer(
            queuePair,
            firstIn,
            Math.min(reads, theirs.readsOut()),
            Math.min(reads, theirs.readsIn()),
            connection.options().privateData());
    if (!exchange.accept(offer, this)) {
      connection.terminate(
          Failures.peerLost(request.remoteAddress(), "it gave up before its request was accepted"));
    }
  }

  /** Establishes an accepted connection, if the address is its peer's. */
  void confirmBy(UdpAddress from) {
    RoceRequest request = unconfirmed;
    if (request != null && request.call.from().isSameHost(from)) {
      unconfirmed = null;
      exchange().confirm();
      start(request.call.request().offer(), request.call.from(), request.privateData());
    }
  }

  void close(byte[] privateData) {
    unconfirmed = null;
    if (exchange != null) {
      device.lingerFor(exchange.close(privateData));
    }
  }

  @Override
  public void accepted(Offer offer, UdpAddress peer) {
    connection.ifLive(() -> start(offer, peer, offer.privateData()));
  }

  @Override
  public void confirmed() {
    connection.ifLive(
        () -> {
          if (unconfirmed != null) {
            confirmBy(unconfirmed.call.from());
          }
        });
  }

  @Override
  public void rejected(Rejection rejection) {
    connection.ifLive(
        () -> {
          if (rejection.reason() == Rejection.WRONG_MTU
              && route != null
              && mtu > LEAST_MTU
              && !connection.isRunning()) {
            call(route, mtu / 2);
          } else {
            connection.terminate(rejection.toFailure(connection.remoteAddress()));
          }
        });
  }

  @Override
  public void disconnected(byte[] privateData) {
    connection.ifLive(() -> connection.peerLeft(privateData));
  }

  @Override
  public void lost(String how) {
    connection.ifLive(
        () -> connection.terminate(Failures.peerLost(connection.remoteAddress(), how)));
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    device.loop().schedule(delay, task);
  }

  private Exchange exchange() {
    return Objects.requireNonNull(exchange);
  }

  private void start(Offer theirs, UdpAddress peer, byte[] privateData) {
    // A peer that takes no reads is still sent one, so that the program hears its refusal.
    int readsOut = Math.clamp(theirs.readsIn(), 1, RcTransport.readsInFlight(connection));
    RcParameters parameters =
        new RcParameters(
            theirs.queuePair(),
            theirs.firstIn(),
            firstIn,
            mtu,
            readsOut,
            bufferBytes,
            exchange().peerIsVerbena(),
            exchange().peerIsSelective());
    connection.start(parameters, trafficClass, peer, local, privateData, exchange());
  }
}
