package dev.verbena.sdp.stream;

import dev.verbena.core.Devices;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.sdp.rules.Route;
import dev.verbena.sdp.rules.Rules;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Which sockets use SDP, and on which devices.
 *
 * @param allowedClients empty if all are
 */
public record Policy(Devices devices, Rules rules, Set<InetAddress> allowedClients) {
  private static final int USUAL_BACKLOG = 50;

  /** Binds a server's TCP socket, and returns it in blocking mode. */
  public interface TcpBind {
    ServerSocket bind(InetSocketAddress address) throws IOException;
  }

  public Policy(Devices devices, Rules rules) {
    this(devices, rules, Set.of());
  }

  /** Returns whether a client that came over TCP is allowed, having reset it if not. */
  public boolean admit(Socket client) throws IOException {
    if (allowedClients.isEmpty() || allowedClients.contains(client.getInetAddress())) {
      return true;
    }
    try (client) {
      client.setSoLinger(true, 0);
      return false;
    }
  }

  /** Waits for an allowed client at a blocking TCP listener. */
  public Socket accept(ServerSocket tcp, int timeoutMs) throws IOException {
    long startNs = System.nanoTime();
    for (int leftMs = timeoutMs; ; ) {
      tcp.setSoTimeout(leftMs);
      Socket client = tcp.accept();
      if (admit(client)) {
        return client;
      } else if (timeoutMs > 0) {
        leftMs = (int) (timeoutMs - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNs));
        if (leftMs <= 0) {
          throw new SocketTimeoutException("Accept timed out");
        }
      }
    }
  }

  /** Returns the address that a client means: the wildcard stands for this host. */
  public static InetSocketAddress target(SocketAddress address) {
    if (!(address instanceof InetSocketAddress inet)) {
      throw new UnsupportedAddressTypeException();
    } else if (inet.isUnresolved()) {
      return inet;
    }
    return inet.getAddress().isAnyLocalAddress()
        ? new InetSocketAddress(InetAddress.getLoopbackAddress(), inet.getPort())
        : inet;
  }

  /** Listens with SDP, and with TCP too if the rules say so. */
  public Acceptor listen(InetSocketAddress address, int backlog, Buffers buffers, TcpBind tcp)
      throws IOException {
    Acceptor acceptor = new Acceptor(backlog < 1 ? USUAL_BACKLOG : backlog, buffers::layout);
    boolean both = rules.toListen(address) == Route.BOTH;
    InetSocketAddress at = address;
    if (both) {
      ServerSocket bound = tcp.bind(address);
      at = new InetSocketAddress(address.getAddress(), bound.getLocalPort());
      acceptor.include(bound, at);
    }
    try {
      acceptor.listen(devices, at, allowedClients, both);
    } catch (RdmaException e) {
      if (!both || e.reason() == Reason.ADDRESS_IN_USE) {
        acceptor.close();
        BindException failure = new BindException(e.getMessage());
        failure.initCause(e);
        throw failure;
      }
      System.getLogger("dev.verbena.sdp")
          .log(System.Logger.Level.WARNING, "Only TCP listens at {0}. {1}", at, e.getMessage());
    }
    return acceptor;
  }
}
