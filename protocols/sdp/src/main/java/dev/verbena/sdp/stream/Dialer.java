package dev.verbena.sdp.stream;

import static java.net.StandardSocketOptions.SO_LINGER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Devices;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.support.ListenerMarker;
import dev.verbena.core.support.SocketFailures;
import dev.verbena.runtime.Timer;
import dev.verbena.runtime.Workers;
import dev.verbena.sdp.protocol.Hello;
import dev.verbena.sdp.protocol.Layout;
import dev.verbena.sdp.protocol.Violation;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Connects a stream. When it cannot, it finds out what kind of listener is there, if any. */
final class Dialer {
  private static final Duration PROBE_TIME = Duration.ofSeconds(1);
  private static final Duration HELLO_TIME = Duration.ofSeconds(3);
  private static final int FIRST_EPHEMERAL_PORT = 32768;
  private static final int PORTS = 65536;

  private static final long USUAL_PATIENCE_MS =
      Long.getLong("verbena.sdp.connectMillis", Carrier.LONGEST_PAUSE.toMillis());

  private final Devices devices;
  private final Layout layout;
  private final @Nullable InetSocketAddress bound;
  private final InetSocketAddress remote;
  private Duration patience;
  private @Nullable String verdict;
  private boolean notIwarp;

  /** Prepares to connect, from the bound address if there is one. */
  Dialer(
      Devices devices,
      Layout layout,
      @Nullable InetSocketAddress bound,
      InetSocketAddress remote,
      int timeoutMs) {
    // The caller keeps its own timeout, which this must outlast.
    patience =
        Duration.ofMillis(timeoutMs > 0 ? timeoutMs + 1000L : Math.max(1, USUAL_PATIENCE_MS));
    this.devices = devices;
    this.layout = layout;
    this.bound = bound;
    this.remote = remote;
  }

  /** Connects, or throws an exception that says what is at the address. */
  SdpStream connect() throws IOException, InterruptedException {
    long startNs = System.nanoTime();
    Timer warning =
        Workers.shared().schedule(Carrier.TIMEOUT.plus(PROBE_TIME), this::warnOfSilence);
    try {
      while (true) {
        try {
          return devices.connect(remote, this::attempt);
        } catch (RdmaException e) {
          // A card gives up on a paused server by itself.
          long waitedNs = System.nanoTime() - startNs;
          if (e.reason() != Reason.TIMED_OUT
              || waitedNs < Carrier.TIMEOUT.toNanos()
              || waitedNs >= patience.toNanos()) {
            IOException failure = explain(e);
            failure.initCause(e);
            throw failure;
          }
        }
      }
    } finally {
      warning.cancel();
    }
  }

  /** Says why there may be no answer. */
  String silence() {
    return "The server at %s has not answered. It is paused or out of reach, or is a TCP listener and not an SDP one."
        .formatted(Carrier.text(remote));
  }

  private void warnOfSilence() {
    Warnings.onceAMinute(remote, silence());
  }

  private SdpStream attempt(Device device) throws InterruptedException {
    boolean serviceIds = Carrier.hasServiceIds(device);
    try {
      if (Carrier.holdsTcpPorts(device)
          && patience.compareTo(Carrier.TIMEOUT) > 0
          && ListenerMarker.isAbsent(remote)) {
        patience = Carrier.TIMEOUT;
        notIwarp = true;
      }
      // Silence on a card may mean that the peer has none, and that the next device reaches it.
      boolean isCard = device.name().contains(":");
      return shakeHands(device, serviceIds, isCard ? Carrier.TIMEOUT : patience);
    } catch (RdmaException e) {
      if (!serviceIds || e.reason() != Reason.REFUSED) {
        throw e;
      }
    }
    // The ordinary port has SDP's listener if the peer is a card, and else perhaps another kind.
    try {
      return shakeHands(device, false, HELLO_TIME);
    } catch (RdmaException e) {
      throw e.reason() == Reason.TIMED_OUT ? notSdp(device, "it did not answer a Hello") : e;
    }
  }

  private SdpStream shakeHands(Device device, boolean serviceIds, Duration timeout)
      throws InterruptedException {
    InetSocketAddress from =
        serviceIds ? source() : Objects.requireNonNullElse(bound, new InetSocketAddress(0));
    ConnectionOptions options = ConnectionOptions.defaults().timeout(timeout);
    options = serviceIds || bound != null ? options.localAddress(from) : options;
    options =
        serviceIds
            ? options
                .servicePrefix(Hello.SERVICE_PREFIX)
                .privateData(layout.hello().toRequest(from, remote.getAddress()))
            : options.privateData(layout.hello().toShortRequest(from, remote.getAddress()));
    Link link = new Link(device, layout, options);
    SdpStream stream = null;
    try {
      link.connection.connect(remote);
      Session session = new Session(link, Hello.fromAnswer(link.connection.privateData()));
      if (!serviceIds) {
        session.change(session.sender::breakSilence);
      }
      stream = new SdpStream(session, serviceIds ? from : link.connection.localAddress(), remote);
      return stream;
    } catch (Violation e) {
      throw notSdp(device, String.valueOf(e.getMessage()));
    } catch (RdmaException e) {
      throw e.reason() == Reason.REJECTED ? rejected(device, serviceIds, e.privateData()) : e;
    } finally {
      if (stream == null) {
        link.close();
      }
    }
  }

  /** Hello states the client's address, so it must be chosen before the device is asked. */
  private InetSocketAddress source() {
    if (bound != null && !bound.getAddress().isAnyLocalAddress()) {
      return bound;
    }
    int port =
        bound != null
            ? bound.getPort()
            : ThreadLocalRandom.current().nextInt(FIRST_EPHEMERAL_PORT, PORTS);
    if (remote.getAddress().equals(InetAddress.getLoopbackAddress())) {
      return new InetSocketAddress(remote.getAddress(), port);
    }
    // Connecting a datagram socket looks up the route and sends nothing.
    try (DatagramSocket route = new DatagramSocket()) {
      route.connect(remote);
      return new InetSocketAddress(route.getLocalAddress(), port);
    } catch (SocketException e) {
      if (SocketFailures.isAtDescriptorLimit()) {
        throw SocketFailures.ofOpen("look up a route", e);
      }
      throw new RdmaException(
          Reason.UNREACHABLE,
          "There is no route to " + Carrier.text(remote) + " (" + e.getMessage() + ")",
          "Check the address and the network.");
    }
  }

  private RdmaException rejected(Device device, boolean serviceIds, byte[] privateData) {
    String reason = new String(privateData, UTF_8).replaceAll("\\p{Cntrl}", "");
    boolean ours = reason.startsWith(Acceptor.REJECTION);
    if (!ours && !serviceIds) {
      return notSdp(device, "it rejected a Hello");
    }
    String why = ours ? ": " + reason.substring(Acceptor.REJECTION.length()) : "";
    return conclude(
        "the SDP listener at %s on the %s device turned the connection away%s"
            .formatted(Carrier.text(remote), device.name(), why),
        "See the server's log.");
  }

  private RdmaException notSdp(Device device, String evidence) {
    return conclude(
        "the listener at %s on the %s device is a plain RDMA listener, not an SDP one: %s"
            .formatted(Carrier.text(remote), device.name(), evidence),
        "Check the port, or start an SDP server there.");
  }

  private RdmaException conclude(String problem, String remedy) {
    verdict = problem + ". " + remedy;
    return new RdmaException(Reason.PROTOCOL_ERROR, problem, remedy);
  }

  private IOException explain(RdmaException e) {
    if (verdict != null) {
      return new ConnectException("Connection refused: " + verdict);
    }
    return switch (e.reason()) {
      case REFUSED, TIMED_OUT, PROTOCOL_ERROR, PEER_LOST -> new ConnectException(whoListens(e));
      case UNREACHABLE -> new NoRouteToHostException(e.getMessage());
      case ADDRESS_IN_USE, ADDRESS_UNAVAILABLE -> new BindException(e.getMessage());
      default -> new SocketException(e.getMessage());
    };
  }

  private String whoListens(RdmaException e) {
    String where = Carrier.text(remote);
    if (e.reason() == Reason.TIMED_OUT && !notIwarp) {
      return "Connection timed out: " + silence();
    } else if (acceptsTcp()) {
      return "Connection refused: the listener at %s is a TCP listener, not an SDP one."
              .formatted(where)
          + " Connect with TCP, or start the server with SDP on the same device as this end.";
    }
    return e.reason() == Reason.REFUSED
        ? "Connection refused: nobody listens at %s, with SDP or with TCP. %s"
            .formatted(where, e.remedy())
        : "Connection refused: " + e.getMessage();
  }

  /** A TCP server sees this as a client that connects and resets at once. */
  private boolean acceptsTcp() {
    try (SocketChannel probe = SocketChannel.open()) {
      probe.setOption(SO_LINGER, 0).socket().connect(remote, (int) PROBE_TIME.toMillis());
      return true;
    } catch (IOException _) {
      return false;
    }
  }
}
