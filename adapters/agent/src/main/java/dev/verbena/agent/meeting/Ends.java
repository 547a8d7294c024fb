package dev.verbena.agent.meeting;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.NettyCalls;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.sdp.rules.Route;
import dev.verbena.sdp.rules.Rules;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A connection's two addresses, and whether it is worth trying to move. */
public record Ends(InetSocketAddress local, InetSocketAddress peer) {
  /** Returns null for a socket that is not connected. */
  public static @Nullable Ends of(TrackedSocket socket) {
    synchronized (socket) {
      try {
        JdkCalls jdk = JdkCalls.get();
        return socket.isClosed() || !socket.isConnection()
            ? null
            : new Ends(jdk.localAddress(socket.fd), jdk.peerAddress(socket.fd));
      } catch (IOException _) {
        return null;
      }
    }
  }

  /** Returns why the socket must stay on TCP, if that can be told without its peer. */
  public @Nullable String obstacle(TrackedSocket socket, @Nullable Rules rules) {
    if (rules != null
        && (socket.accepted ? rules.toListen(local) : rules.toConnect(peer)) != Route.BOTH) {
      return "the rules keep it on TCP";
    } else if (!peer.getAddress().isLoopbackAddress()
        && !local.getAddress().isLoopbackAddress()
        && !peer.getAddress().equals(local.getAddress())) {
      return "the peer is on another host";
    } else if (socket.ofNetty) {
      return NettyCalls.obstacle();
    } else if (socket.asynchronous) {
      return System.getProperty("sun.nio.ch.disableSynchronousRead") == null
          ? null
          : "sun.nio.ch.disableSynchronousRead is set";
    }
    return "sun.nio.ch.PollSelectorProvider"
            .equals(System.getProperty("java.nio.channels.spi.SelectorProvider"))
        ? "the program's selectors use poll, not epoll"
        : null;
  }
}
