package dev.verbena.agent.ends;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.NettyCalls;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.sdp.rules.Route;
import dev.verbena.sdp.rules.Rules;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A connection's two addresses, and whether it is worth trying to move. */
public record Ends(InetSocketAddress local, InetSocketAddress peer) {
  private static final String DEVICE = "verbena.agent.device";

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

  /** Returns the name of the device for connections that {@link #needsCard need a card}. */
  public static String device() {
    return System.getProperty(DEVICE, "ibverbs");
  }

  /** Returns an address in a form that is the same on every host. */
  public static String text(InetSocketAddress address) {
    return HexFormat.of().formatHex(address.getAddress().getAddress()) + ":" + address.getPort();
  }

  /** Returns whether shared memory cannot serve it, or the user has named another device. */
  public boolean needsCard() {
    return System.getProperty(DEVICE) != null
        || !(peer.getAddress().isLoopbackAddress()
            || local.getAddress().isLoopbackAddress()
            || peer.getAddress().equals(local.getAddress()));
  }

  private static boolean hasCard() {
    return System.getProperty(DEVICE) != null || Cards.ANY;
  }

  /** Looks once, and loads none of the device's classes, since most hosts have no card. */
  private static final class Cards {
    static final boolean ANY = any();

    private static boolean any() {
      String[] cards = new File("/sys/class/infiniband").list();
      return cards != null && cards.length > 0;
    }
  }

  /** Returns why the socket must stay on TCP, if that can be told without its peer. */
  public @Nullable String obstacle(TrackedSocket socket, @Nullable Rules rules) {
    if (rules != null
        && (socket.accepted ? rules.toListen(local) : rules.toConnect(peer)) != Route.BOTH) {
      return "the rules keep it on TCP";
    } else if (needsCard() && !hasCard()) {
      return "the peer is on another host, and this one has no RDMA card";
    } else if (device().equals("iwarp")) {
      return DEVICE + " names iwarp, which runs on TCP itself";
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
