package dev.verbena.sdp.stream;

import dev.verbena.core.Devices;
import dev.verbena.core.RdmaException;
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
import org.jspecify.annotations.Nullable;

/**
 * Which sockets use SDP, and on which devices.
 *
 * @param allowedClients empty if all are
 */
public record Policy(Devices devices, Rules rules, Set<InetAddress> allowedClients) {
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

  /** Returns whether a server that binds this address speaks SDP, and not the JDK's TCP. */
  public boolean listensWithSdp(InetSocketAddress local) {
    return !local.isUnresolved() && rules.toListen(local) == Route.SDP;
  }

  /** Returns the same of a client, which may have asked to bind an address. */
  public boolean connectsWithSdp(@Nullable InetSocketAddress bound, InetSocketAddress peer) {
    return !peer.isUnresolved() && rules.toConnect(bound, peer) == Route.SDP;
  }

  /** Listens with SDP. {@link Acceptor#setBacklog} is to follow. */
  public Acceptor listen(InetSocketAddress address, Buffers buffers) throws BindException {
    Acceptor acceptor = new Acceptor(buffers::layout);
    try {
      acceptor.listen(devices, address, allowedClients);
    } catch (RdmaException e) {
      acceptor.close();
      BindException failure = new BindException(e.getMessage());
      failure.initCause(e);
      throw failure;
    }
    return acceptor;
  }
}
