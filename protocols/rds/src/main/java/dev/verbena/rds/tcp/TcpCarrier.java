package dev.verbena.rds.tcp;

import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.support.SocketFailures;
import dev.verbena.rds.node.Carrier;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.node.Remote;
import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Log;
import dev.verbena.runtime.Poller;
import dev.verbena.runtime.Quietly;
import dev.verbena.runtime.WorkSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.StandardSocketOptions;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One listening socket and one selector. Only the connection that the lower address makes is kept:
 * the higher knocks, by connecting, and is called back.
 */
public final class TcpCarrier implements Carrier, WorkSource {
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

  private final Node node;
  private final int port;
  private final Selector selector;
  private final ServerSocketChannel listener;
  private final Consumer<SelectionKey> handler = this::serve;
  private long pausedAtNs;

  public TcpCarrier(Node node, int port) {
    this.node = node;
    this.port = port;
    try {
      selector = Selector.open();
      listener = ServerSocketChannel.open();
    } catch (IOException e) {
      throw SocketFailures.ofOpen("open a socket", e);
    }
    try {
      listener
          .setOption(StandardSocketOptions.SO_REUSEADDR, true)
          .bind(new InetSocketAddress(node.address(), port));
      listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    } catch (IOException e) {
      close();
      throw new RdmaException(
          isLocal(node.address()) ? Reason.ADDRESS_IN_USE : Reason.ADDRESS_UNAVAILABLE,
          "TCP port %d of %s cannot be bound: %s"
              .formatted(port, node.address().getHostAddress(), e.getMessage()),
          "Give an address of this host.");
    }
  }

  @Override
  public @Nullable Device device() {
    return null;
  }

  @Override
  public WorkSource source() {
    return this;
  }

  @Override
  public void dial(Remote remote) throws IOException {
    link(remote, SocketChannel.open())
        .connect(
            new InetSocketAddress(node.address(), 0),
            new InetSocketAddress(remote.address(), port));
  }

  @Override
  public boolean poll() {
    try {
      return selector.selectNow(handler) > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void admit() {
    SelectionKey key = listener.keyFor(selector);
    if (key.interestOps() == 0 && System.nanoTime() - pausedAtNs >= PAUSE_AFTER_FAILURE.toNanos()) {
      key.interestOps(SelectionKey.OP_ACCEPT);
    }
  }

  @Override
  public void await(long timeoutNs) {
    try {
      selector.select(
          _ -> {}, timeoutNs == Poller.FOREVER ? 0 : Math.max(1, Poller.millis(timeoutNs)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (ClosedSelectorException _) {
      // The node has closed.
    }
  }

  @Override
  public void wakeUp() {
    selector.wakeup();
  }

  @Override
  public void close() {
    Quietly.close(listener);
    Quietly.close(selector);
  }

  private static boolean isLocal(InetAddress address) {
    try {
      return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
    } catch (SocketException _) {
      return false;
    }
  }

  private void serve(SelectionKey key) {
    if (key.attachment() instanceof TcpLink link) {
      link.serve();
      return;
    }
    try {
      accept();
    } catch (IOException e) {
      // Most likely out of descriptors. The socket stays ready, so waiting on it would spin.
      Log.warning("An RDS node cannot accept a connection; check ulimit -n", e);
      key.interestOps(0);
      pausedAtNs = System.nanoTime();
      EventLoop.shared().schedule(PAUSE_AFTER_FAILURE, node.poller()::wake);
    }
  }

  private void accept() throws IOException {
    SocketChannel channel = listener.accept();
    if (channel == null) {
      return;
    }
    Remote remote = node.caller(channel.socket().getInetAddress());
    if (remote == null || remote.leads()) {
      channel.close();
      if (remote != null) {
        remote.knocked();
      }
      return;
    }
    if (remote.wire() instanceof TcpLink old) {
      // Linux has forgotten whatever this end's TCP acknowledged.
      old.readAll();
    }
    link(remote, channel).connected();
  }

  private TcpLink link(Remote remote, SocketChannel channel) throws IOException {
    try {
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
      TcpLink link = new TcpLink(node, remote, channel, selector);
      remote.adopt(link);
      return link;
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }
}
