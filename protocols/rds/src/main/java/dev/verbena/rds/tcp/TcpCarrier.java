package dev.verbena.rds.tcp;

import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.rds.node.Carrier;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.node.Remote;
import dev.verbena.runtime.Quietly;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One listening socket and one selector. Only the connection that the lower address makes is kept:
 * the higher knocks, by connecting, and is called back.
 */
public final class TcpCarrier implements Carrier {
  private final Node node;
  private final int port;
  private final Selector selector;
  private final ServerSocketChannel listener;
  private final Consumer<SelectionKey> handler = this::serve;

  public TcpCarrier(Node node, int port) {
    this.node = node;
    this.port = port;
    try {
      selector = Selector.open();
      listener = ServerSocketChannel.open();
    } catch (IOException e) {
      throw new RdmaException(
          Reason.SYSTEM_ERROR,
          "No socket could be made: " + e.getMessage(),
          "Raise the limit on open files.");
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
  public boolean anyThreadCanPoll() {
    return false;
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
    return false;
  }

  @Override
  public void admit() {}

  @Override
  public boolean arm() {
    return true;
  }

  @Override
  public void sleep(long nanos) throws IOException {
    selector.select(
        handler, nanos == Long.MAX_VALUE ? 0 : Math.max(1, Math.ceilDiv(nanos, 1_000_000)));
  }

  @Override
  public void wake() {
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
    node.pump().lock();
    try {
      if (key.attachment() instanceof TcpLink link) {
        link.serve();
      } else {
        accept();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      node.pump().unlock();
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
