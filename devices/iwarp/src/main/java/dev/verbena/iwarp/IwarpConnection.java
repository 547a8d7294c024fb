package dev.verbena.iwarp;

import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.AbstractConnectionRequest;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.core.support.SocketFailures;
import dev.verbena.iwarp.engine.Engine;
import dev.verbena.iwarp.engine.MpaFrame;
import dev.verbena.iwarp.engine.StreamParameters;
import dev.verbena.runtime.Timer;
import dev.verbena.runtime.Workers;
import dev.verbena.soft.DeviceSleeper;
import dev.verbena.soft.SoftConnection;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** Sets a TCP connection up for an {@link Engine}, and gives that its turns and its time. */
final class IwarpConnection extends SoftConnection {
  /** How long a message may hold up the stream for want of a receive, before it is turned away. */
  private static final Duration LONGEST_STALL = Duration.ofMillis(5);

  /** The peer timeout has this many checks of whether the peer's host answers. */
  private static final int CHECKS = 5;

  private final IwarpDevice device;
  private @Nullable TcpSocket socket;
  private @Nullable MpaFrame request;

  /** How the request of revision 2 failed, once revision 1 is being tried. */
  private @Nullable RdmaException firstFailure;

  private @Nullable Engine engine;
  private byte[] peerData = new byte[0];

  private @Nullable Timer nextCheck;
  private @Nullable SSLSession tlsSession;
  private boolean connected;
  private int unansweredChecks;
  private long writtenAtCheck;
  private long acknowledgedUpTo;

  private long stalledAt = -1;
  private long stalledSinceNs;
  private boolean stallIsTimed;

  IwarpConnection(IwarpDevice device, ConnectionSetup setup) {
    super(setup);
    this.device = device;
  }

  @Override
  public Optional<SSLSession> tlsSession() {
    return Optional.ofNullable(tlsSession);
  }

  @Override
  protected void startConnect(InetSocketAddress address) {
    enter();
    try {
      if (!hasEnded()) {
        openSocket();
      }
    } finally {
      leave();
    }
    setUp();
  }

  @Override
  protected void startAccept(AbstractConnectionRequest accepted) {
    IwarpRequest asked = (IwarpRequest) accepted;
    ConnectionOptions options = options();
    enter();
    try {
      if (hasEnded()) {
        asked.socket.close();
        return;
      }
      socket = asked.socket;
      socket.setTrafficClass(options.trafficClass());
      socket.onReady(this::setUp);
      MpaFrame reply =
          asked.frame.acceptance(
              device.wantsCrc(remoteAddress()), options.readsInFlight(), options.privateData());
      socket.writeSetup(reply);
      start(reply.acceptorParameters(), asked.frame);
    } catch (IOException e) {
      throw Failures.peerLost(remoteAddress(), "it gave up before its request was accepted");
    } finally {
      leave();
    }
  }

  @Override
  protected boolean startAtOnce(SendRequest posted) {
    engine().post(posted);
    return true;
  }

  @Override
  protected void transmit() {
    engine().transmit();
  }

  @Override
  protected boolean progress() {
    Engine running = engine();
    if (socket().hasOutput()) {
      flush();
    }
    boolean worked = isRunning() && running.progress();
    if (running.isStalled() && isRunning() && hasStalledTooLong(running)) {
      running.refuseUntilReady();
      stalledAt = -1;
      return true;
    }
    return worked;
  }

  @Override
  protected boolean watch(@Nullable DeviceSleeper sleeper) {
    Engine running = engine();
    if (running.isStalled() && !stallIsTimed) {
      stallIsTimed = true;
      device.loop().schedule(LONGEST_STALL, this::lookAtStall);
    }
    if (sleeper == null) {
      socket().watch(events());
    } else if (socket().registration.misses(sleeper, events())) {
      return false;
    }
    return !running.hasWork() && (running.isStalled() || !socket().hasInput());
  }

  @Override
  protected boolean join(DeviceSleeper sleeper) {
    return socket().join((SelectorSleeper) sleeper, events());
  }

  /** The event loop's watch ends at its next event, which saves system calls if none comes. */
  @Override
  protected void unwatch() {
    socket().registration.leave();
  }

  @Override
  protected void shutDown(@Nullable RdmaException cause) {
    if (nextCheck != null) {
      nextCheck.cancel();
    }
    if (engine != null) {
      socket().registration.cancel();
      device.lingering.add(socket(), engine.finalBytes(cause != null));
    } else if (socket != null && device.tls != null && connected) {
      // The server learns from an alert why the handshake failed.
      device.lingering.add(socket, ByteBuffer.allocate(0));
    } else if (socket != null) {
      socket.close();
    }
    engine = null;
    socket = null;
  }

  private void openSocket() {
    socket = TcpSocket.open(device.sockets);
    options().localAddress().ifPresent(socket::bind);
    socket.setTrafficClass(options().trafficClass());
    socket.onReady(this::setUp);
  }

  /** Takes setup as far as the socket allows. */
  private void setUp() {
    enter();
    try {
      if (engine != null && !isRunning()) {
        open();
      } else if (engine == null && socket != null) {
        askOrRetry(socket);
      }
    } catch (IOException e) {
      terminate(explain(e));
    } catch (RdmaException e) {
      // A second try that cannot connect says less than the first did.
      terminate(connected || firstFailure == null ? e : firstFailure);
    } finally {
      leave();
    }
  }

  /** A peer that has only revision 1 closes with no reply (RFC 5044, 7.1.1). */
  private void askOrRetry(TcpSocket own) throws IOException {
    try {
      ask(own);
    } catch (IOException e) {
      if (own != socket || own.hasSetupBytes() || !mayRetry()) {
        throw e;
      }
      retry(explain(e));
    }
  }

  /** Only verbena has TLS, and it has revision 2. */
  private boolean mayRetry() {
    return firstFailure == null && device.tls == null;
  }

  /** Connects again, to ask with revision 1. The connect's one timeout runs on. */
  private void retry(RdmaException failure) throws IOException {
    firstFailure = failure;
    connected = false;
    request = null;
    socket().abort();
    openSocket();
    ask(socket());
  }

  private void ask(TcpSocket own) throws IOException {
    if (!connected) {
      if (!own.connect(remoteAddress())) {
        own.watch(OP_CONNECT);
        return;
      }
      connected = true;
      if (device.tls != null) {
        own.startTls(device.tls, remoteAddress());
      }
    }
    if (device.tls != null && own.hasFirstByte() && !own.peerSpeaksTls()) {
      own.dropTls();
      MpaFrame reply = own.readSetup(true);
      if (reply != null) {
        throw Objects.requireNonNullElse(Refusal.of(reply), Refusal.HAS_NO_TLS)
            .failure(remoteAddress());
      }
    } else if (request != null) {
      takeReply(request, own.readSetup(true));
    } else if (own.handshake()) {
      ConnectionOptions options = options();
      request =
          MpaFrame.request(
              device.wantsCrc(remoteAddress()), options.readsInFlight(), options.privateData());
      request = firstFailure == null ? request : request.asRevision1();
      own.writeSetup(request);
      own.watch(OP_READ);
    }
  }

  private void takeReply(MpaFrame asked, @Nullable MpaFrame reply) throws IOException {
    if (reply != null && reply.isRejection()) {
      Refusal refusal = Refusal.of(reply);
      if (refusal != null) {
        throw refusal.failure(remoteAddress());
      }
      RdmaException rejection = RdmaException.rejected(peerName(), reply.privateData());
      if (reply.revision() != 1 || !mayRetry()) {
        throw rejection;
      }
      // A peer of revision 1 has taken the IRD and ORD for the start of the private data.
      retry(rejection);
    } else if (reply != null) {
      start(asked.connectorParameters(reply), reply);
    }
  }

  private RdmaException explain(IOException failure) {
    if (failure instanceof SSLException) {
      return new RdmaException(
          Reason.PERMISSION_DENIED,
          "The TLS handshake with " + peerName() + " failed: " + SocketFailures.text(failure),
          "Check that each end trusts the other's certificate, and that the server's has the name that the client uses.");
    }
    return failure instanceof ProtocolException
        ? Failures.protocolError(remoteAddress(), SocketFailures.text(failure))
        : Failures.refused(remoteAddress());
  }

  private void flush() {
    try {
      socket().flush();
    } catch (IOException _) {
      // The next read finds the connection broken, after anything that the peer said first.
    }
  }

  private void start(StreamParameters parameters, MpaFrame peers) throws IOException {
    peerData = peers.privateData();
    tlsSession = socket().tlsSession();
    engine = new Engine(this, socket(), parameters, device.framing);
    open();
  }

  private void open() throws IOException {
    TcpSocket own = socket();
    if (!engine().open()) {
      if (!hasEnded()) {
        own.watch(OP_READ);
      }
      return;
    }
    own.onReady(
        () -> {
          own.watch(0);
          wake();
        });
    if (!remoteAddress().getAddress().isLoopbackAddress()) {
      own.keepAlive(options().peerTimeout());
      checkLater();
      if (!engine().hasVerbenaPeer()) {
        engine().fitSegment(SegmentSize.from(own.localAddress().getAddress()));
      }
    }
    run(own.localAddress(), peerData);
  }

  private boolean hasStalledTooLong(Engine running) {
    long now = System.nanoTime();
    if (stalledAt != running.messagesRun()) {
      stalledAt = running.messagesRun();
      stalledSinceNs = now;
    }
    return now - stalledSinceNs >= LONGEST_STALL.toNanos();
  }

  private void lookAtStall() {
    enter();
    stallIsTimed = false;
    wake();
    leave();
  }

  private void checkLater() {
    nextCheck = device.loop().schedule(options().peerTimeout().dividedBy(CHECKS), this::check);
  }

  /** TCP's keepalive finds a lost host only while nothing waits to be acknowledged. */
  private void check() {
    enter();
    try {
      if (engine == null) {
        return;
      }
      long written = engine.bytesWritten();
      // What was written a whole period ago has had time to be acknowledged.
      long old = writtenAtCheck;
      writtenAtCheck = written;
      if (engine.wasHeard() || written == acknowledgedUpTo) {
        unansweredChecks = 0;
        checkLater();
      } else {
        Workers.shared()
            .execute(() -> judge(device.tcpTable.find(localAddress(), remoteAddress()), old));
      }
    } finally {
      leave();
    }
  }

  private void judge(TcpTable.Delivery delivery, long written) {
    enter();
    try {
      acknowledgedUpTo = delivery == TcpTable.Delivery.ACKNOWLEDGED ? written : acknowledgedUpTo;
      unansweredChecks = delivery == TcpTable.Delivery.UNANSWERED ? unansweredChecks + 1 : 0;
      if (unansweredChecks == CHECKS - 1) {
        terminate(
            Failures.peerLost(
                remoteAddress(),
                "its host did not answer within the peerTimeout of "
                    + options().peerTimeout().toMillis()
                    + " ms"));
      } else if (!hasEnded()) {
        checkLater();
      }
    } finally {
      leave();
    }
  }

  private int events() {
    return (engine().isStalled() ? 0 : OP_READ)
        | (engine().waitsToWrite() || socket().hasOutput() ? OP_WRITE : 0);
  }

  private Engine engine() {
    return Objects.requireNonNull(engine);
  }

  private TcpSocket socket() {
    return Objects.requireNonNull(socket);
  }
}
