package dev.verbena.cli.rds;

import static java.nio.ByteOrder.nativeOrder;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Background;
import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.Json;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Tls;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * The TCP connection of {@code rds-stress}. The active end sends the plan, and each end a byte once
 * its sockets are bound. Where the plan goes on in JSON, a first such pair of bytes comes before
 * that, and the passive end answers with JSON too. After that, rds-tools' passive end stops at a
 * byte or at the close. rds-tools' active end closes; this one sends a byte, so that both can
 * finish their requests.
 */
final class StressControl implements Closeable {
  private static final Duration TIME_TO_STATE_A_PLAN = Duration.ofSeconds(10);

  /** The passive end's byte that says that it takes JSON. */
  private static final int TAKES_JSON = 97;

  private static final int MOST_JSON_BYTES = 16 << 10;

  /** A caller, and what it asks for. */
  record Call(StressControl control, Stress stress) {}

  private final Socket socket;
  private volatile boolean finishing;
  private volatile boolean closed;

  private StressControl(Socket socket) {
    this.socket = socket;
  }

  /** Connects to a passive end, with a second between tries. */
  static StressControl connect(
      InetAddress own, InetSocketAddress peer, int retries, @Nullable Tls tls)
      throws IOException, InterruptedException {
    for (int tries = 0; ; tries++) {
      Socket plain = SocketChannel.open().socket();
      try {
        plain.bind(new InetSocketAddress(own, 0));
        plain.connect(peer, (int) NodeChoice.PATIENCE.toMillis());
        plain.setSoTimeout((int) NodeChoice.PATIENCE.toMillis());
        return new StressControl(tls == null ? plain : secure(plain, tls, peer));
      } catch (IOException e) {
        boolean answered = plain.isConnected();
        plain.close();
        if (answered) {
          throw new IOException(
              "The TLS handshake with %s failed: %s.\nGive both ends --tls options that trust each other."
                  .formatted(Addresses.text(peer), e.getMessage()),
              e);
        } else if (tries >= retries) {
          throw new IOException(
              "No passive end answers at TCP %s: %s.\nStart rds-stress there first, with no -s."
                  .formatted(Addresses.text(peer), e.getMessage()),
              e);
        }
      }
      Thread.sleep(Duration.ofSeconds(1));
    }
  }

  /** Waits for a caller with a plan that can be run. Any other is named and dropped. */
  static Call await(InetSocketAddress address, @Nullable Tls tls) throws IOException {
    try (ServerSocketChannel listener = ServerSocketChannel.open()) {
      listener.bind(address);
      System.err.println(
          "listening on "
              + Addresses.text(
                  new InetSocketAddress(address.getAddress(), listener.socket().getLocalPort())));
      while (true) {
        Socket plain = listener.accept().socket();
        InetAddress caller = plain.getInetAddress();
        try {
          plain.setSoTimeout((int) TIME_TO_STATE_A_PLAN.toMillis());
          Socket socket = tls == null ? plain : secure(plain, tls, null);
          StressControl control = new StressControl(socket);
          Stress stress = control.readPlan();
          socket.setSoTimeout((int) NodeChoice.PATIENCE.toMillis());
          return new Call(control, stress);
        } catch (IOException | UsageException e) {
          plain.close();
          System.err.printf(
              "Refused %s: %s%n",
              caller.getHostAddress(),
              e instanceof EOFException ? "it sent no whole plan" : e.getMessage());
        }
      }
    } catch (BindException e) {
      throw new IOException(
          "TCP %s cannot be bound: %s.\nGive -r an address of this host, and both ends a free -p."
              .formatted(Addresses.text(address), e.getMessage()),
          e);
    }
  }

  InetAddress ownAddress() {
    return socket.getLocalAddress();
  }

  InetSocketAddress peer() {
    return new InetSocketAddress(socket.getInetAddress(), socket.getPort());
  }

  /** The active end's start, once its sockets are bound. */
  void propose(Stress stress) {
    try {
      socket.getOutputStream().write(stress.toBytes(ownAddress(), socket.getInetAddress()));
      socket.getOutputStream().write(0);
      if (stress.needsJson()) {
        if (awaitByte() != TAKES_JSON) {
          throw new IOException("it is too old for --always-bursty");
        }
        writeJson(stress.toJson(ownAddress()));
        var _ = readJson();
        socket.getOutputStream().write(0);
      }
      // A passive end repeats the byte. One with TLS answers a plain caller with an alert.
      if (awaitByte() != 0) {
        throw new IOException("it does not answer as rds-stress does");
      }
      watch();
    } catch (IOException e) {
      throw new RdmaException(
          Reason.REFUSED,
          "The passive end at %s did not take the plan: %s"
              .formatted(Addresses.text(peer()), e.getMessage()),
          "See what it printed. If it has --tls options, this end needs them too.");
    }
  }

  /** The passive end's start, once its sockets are bound. */
  void agree() {
    try {
      awaitByte();
      socket.getOutputStream().write(0);
      watch();
    } catch (IOException _) {
      throw Failures.leftEarly(peer());
    }
  }

  /** Tells the passive end that this one has finished its requests. */
  void finish() {
    try {
      socket.getOutputStream().write(0);
    } catch (IOException _) {
      closed = true;
    }
  }

  /** Returns whether the active end has finished its requests, and waits for this end's. */
  boolean isFinishing() {
    return finishing;
  }

  /** Returns whether the peer has closed the connection. */
  boolean isClosed() {
    return closed;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private Stress readPlan() throws IOException {
    Stress.Proposal proposal =
        Stress.read(
            new DataInputStream(socket.getInputStream()),
            socket.getInetAddress() instanceof Inet6Address);
    if (!proposal.hasJson()) {
      return proposal.stress();
    }
    awaitByte();
    socket.getOutputStream().write(TAKES_JSON);
    Json json = readJson();
    Stress stress = proposal.stress().with(json);
    // The active end reports each name that does not come back.
    writeJson(json);
    return stress;
  }

  /** The length comes first, in the host's byte order. */
  private void writeJson(Json json) throws IOException {
    byte[] text = json.toString().getBytes(UTF_8);
    ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + text.length).order(nativeOrder());
    socket.getOutputStream().write(bytes.putInt(text.length).put(text).array());
  }

  private Json readJson() throws IOException {
    int length = ByteBuffer.wrap(read(Integer.BYTES)).order(nativeOrder()).getInt();
    if (length < 0 || length > MOST_JSON_BYTES) {
      throw new IOException("its options are said to take " + length + " bytes");
    }
    return Json.parse(new String(read(length), UTF_8));
  }

  private byte[] read(int count) throws IOException {
    byte[] bytes = new byte[count];
    new DataInputStream(socket.getInputStream()).readFully(bytes);
    return bytes;
  }

  private int awaitByte() throws IOException {
    int next = socket.getInputStream().read();
    if (next < 0) {
      throw new EOFException("it closed the connection");
    }
    return next;
  }

  private void watch() throws IOException {
    socket.setSoTimeout(0);
    var _ =
        Background.start(
                () -> {
                  while (socket.getInputStream().read() >= 0) {
                    finishing = true;
                  }
                })
            .whenComplete((_, _) -> closed = true);
  }

  /** Runs the handshake: as the client if there is a server to check, else as the server. */
  private static Socket secure(Socket plain, Tls tls, @Nullable InetSocketAddress server)
      throws IOException {
    String name = server == null ? null : tls.serverName().orElse(server.getHostString());
    SSLSocket socket =
        (SSLSocket)
            tls.context().getSocketFactory().createSocket(plain, name, plain.getPort(), true);
    socket.setUseClientMode(server != null);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setProtocols(new String[] {"TLSv1.3"});
    if (server == null) {
      parameters.setNeedClientAuth(tls.requiresClientCertificate());
    } else {
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
    }
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }
}
