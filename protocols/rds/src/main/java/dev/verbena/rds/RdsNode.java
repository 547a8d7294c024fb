package dev.verbena.rds;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.support.Beans;
import dev.verbena.rds.engine.Ports;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.node.Remote;
import dev.verbena.rds.node.Wire;
import dev.verbena.runtime.ExitTasks;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLSession;

/**
 * RDS at one IP address. All of its sockets share one connection to each peer, which is made when
 * it is first needed and made again when it breaks. Any thread may call any method.
 *
 * <p>An address has one node, so each process of a host needs an address of its own. On loopback
 * there are plenty: 127.0.0.2, 127.0.0.3 and so on.
 */
public final class RdsNode implements AutoCloseable {
  private static final int FIRST_FREE_PORT = 32768;

  private final Node node;
  private final NodeBean bean;
  private final Runnable atExit;
  private final int receiveBuffer;
  private final Set<RdsSocket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closed = new AtomicBoolean();
  private int lastFreePort = ThreadLocalRandom.current().nextInt(FIRST_FREE_PORT);

  private RdsNode(Node node, int receiveBuffer) {
    this.node = node;
    this.receiveBuffer = receiveBuffer;
    bean = new NodeBean(node);
    Beans.show(bean);
    atExit =
        () ->
            node.awaitDelivery()
                .ifPresent(
                    failure -> {
                      throw failure;
                    });
    ExitTasks.add(atExit);
  }

  /** Opens a node at an address of this host, on the device that suits it. */
  public static RdsNode open(InetAddress address) {
    return open(address, RdsOptions.defaults());
  }

  /** Opens a node with options. */
  public static RdsNode open(InetAddress address, RdsOptions options) {
    checkNames(address);
    try {
      return new RdsNode(options.open(address), options.receiveBuffer());
    } catch (RdmaException e) {
      if (e.reason() != Reason.ADDRESS_IN_USE) {
        throw e;
      }
      RdmaException clash =
          new RdmaException(
              Reason.ADDRESS_IN_USE,
              "Another RDS node, or the kernel, already has "
                  + address.getHostAddress()
                  + ". "
                  + e.problem(),
              "Give each process an address of its own, such as 127.0.0.2, or this cluster another carrier port.");
      clash.initCause(e);
      throw clash;
    }
  }

  /** Returns the node's address. */
  public InetAddress address() {
    return node.address();
  }

  /** Makes a socket. Port 0 picks a free one, and port 1 is the protocol's own. */
  public RdsSocket bind(int port) {
    if (port < 0 || port >= Ports.COUNT || port == Ports.PROBE) {
      throw new IllegalArgumentException("An RDS port is 2 to 65535, or 0 for any, not " + port);
    }
    node.poller().lock();
    try {
      if (closed.get()) {
        throw closedFailure("node");
      }
      int number = port == 0 ? freePort() : port;
      if (node.ports().find(number) != null) {
        throw new RdmaException(
            Reason.ADDRESS_IN_USE,
            "RDS port " + number + " is bound already",
            "Close its socket, or pick another.");
      }
      RdsSocket socket = new RdsSocket(node, number, receiveBuffer, sockets::remove);
      sockets.add(socket);
      return socket;
    } finally {
      node.poller().unlock();
    }
  }

  /** Breaks the connection to a peer, if there is one. It comes back, and no message is lost. */
  public void reset(InetAddress peer) {
    var _ = node.reset(peer);
  }

  /** Returns the TLS session that says who a peer is, while a connection to it has one. */
  public Optional<SSLSession> tlsSession(InetAddress peer) {
    node.poller().lock();
    try {
      return Optional.ofNullable(closed.get() ? null : node.find(peer))
          .map(Remote::wire)
          .flatMap(Wire::tlsSession);
    } finally {
      node.poller().unlock();
    }
  }

  /** Returns a live view of the peers and the sockets. */
  public RdsNodeMXBean status() {
    return bean;
  }

  /**
   * Closes the sockets, and waits for what they sent to arrive, for at most the node's timeout. A
   * JVM that exits with the node open waits too.
   *
   * @throws RdmaException once all is closed, with how many messages were not delivered, and to
   *     whom
   */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    // A bind that is under way finishes first.
    node.poller().lock();
    node.poller().unlock();
    List<RdsSocket> open = List.copyOf(sockets);
    open.forEach(RdsSocket::unbind);
    Optional<RdmaException> failure = node.awaitDelivery();
    node.close();
    ExitTasks.remove(atExit);
    Beans.hide(bean);
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  static void checkNames(InetAddress address) {
    if (address.isAnyLocalAddress() || address.isMulticastAddress()) {
      throw new IllegalArgumentException(
          "RDS needs the address of one node, not " + address.getHostAddress());
    }
  }

  static RdmaException closedFailure(String what) {
    return new RdmaException(
        Reason.CLOSED, "The RDS " + what + " is closed", "Use it only until its close.");
  }

  private int freePort() {
    for (int i = 0; i < FIRST_FREE_PORT; i++) {
      lastFreePort = (lastFreePort + 1) % FIRST_FREE_PORT;
      if (node.ports().find(FIRST_FREE_PORT + lastFreePort) == null) {
        break;
      }
    }
    return FIRST_FREE_PORT + lastFreePort;
  }
}
