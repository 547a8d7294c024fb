package dev.verbena.iwarp;

import dev.verbena.core.ListenOptions;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.core.support.SocketFailures;
import dev.verbena.iwarp.engine.MpaFrame;
import dev.verbena.runtime.Log;
import dev.verbena.soft.LocalAddresses;
import dev.verbena.soft.SilentClients;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;

/**
 * Accepts TCP connections from the allowed peers, and turns each one's MPA frame into a request.
 */
final class IwarpListener extends AbstractListener {

  private static final int KERNEL_BACKLOG = 4096;

  private static final int ACCEPTS_PER_TURN = 16;
  private static final Duration PAUSE_WITHOUT_DESCRIPTORS = Duration.ofMillis(100);

  private final IwarpDevice device;
  private final ServerSocketChannel channel;
  private final SelectionKey key;
  private final InetSocketAddress address;

  private final SilentClients<TcpSocket> silent;

  private boolean stopped;

  private IwarpListener(
      IwarpDevice device, ServerSocketChannel channel, InetSocketAddress at, ListenOptions options)
      throws IOException {
    super(device, options);
    this.device = device;
    this.channel = channel;
    silent = new SilentClients<>(this, device.loop(), options.handshakeTimeout(), TcpSocket::close);
    address = new InetSocketAddress(at.getAddress(), channel.socket().getLocalPort());
    key = device.sockets.register(channel.configureBlocking(false));
  }

  static IwarpListener open(IwarpDevice device, InetSocketAddress address, ListenOptions options) {
    ServerSocketChannel channel;
    try {
      channel = SocketFailures.TCP.openServerSocketChannel();
    } catch (IOException e) {
      throw SocketFailures.ofOpen("open a socket", e);
    }
    try {
      channel.bind(address, KERNEL_BACKLOG);
      IwarpListener listener = new IwarpListener(device, channel, address, options);
      listener.key.attach((Runnable) listener::acceptSockets);
      listener.resume();
      return listener;
    } catch (IOException | UnsupportedAddressTypeException e) {
      device.sockets.close(channel);
      throw SocketFailures.ofBind(IwarpDevice.NAME, address, LocalAddresses.all(), e);
    }
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  protected void releaseListener() {
    synchronized (this) {
      stopped = true;
      silent.dropAll();
    }
    device.sockets.closeNow(channel);
  }

  private synchronized void resume() {
    if (!stopped) {
      device.sockets.watch(key, SelectionKey.OP_ACCEPT);
    }
  }

  private synchronized void acceptSockets() {
    try {
      for (int turn = 0; turn < ACCEPTS_PER_TURN && !stopped; turn++) {
        SocketChannel client = channel.accept();
        if (client == null) {
          return;
        } else if (admits(client.socket().getInetAddress())) {
          awaitRequest(new TcpSocket(device.sockets, client));
        } else {
          device.sockets.close(client);
        }
      }
    } catch (IOException e) {
      // Most likely out of descriptors. The socket stays ready, so waiting on it would spin.
      Log.debug("Accepting a socket failed", e);
      device.sockets.watch(key, 0);
      device.loop().schedule(PAUSE_WITHOUT_DESCRIPTORS, this::resume);
    }
  }

  private void awaitRequest(TcpSocket client) {
    silent.add(client);
    client.onReady(() -> readRequest(client));
    client.watch(SelectionKey.OP_READ);
    readRequest(client);
  }

  private synchronized void readRequest(TcpSocket client) {
    try {
      MpaFrame frame = silent.contains(client) ? client.readSetup(false) : null;
      if (frame != null) {
        IwarpRequest request = new IwarpRequest(device, client, frame);
        silent.forget(client);
        client.watch(0);
        if (frame.wantsMarkers()) {
          request.close();
        } else {
          offer(request);
        }
      }
    } catch (IOException e) {
      Log.debug("Dropped a client that made no valid request", e);
      silent.drop(client);
    }
  }
}
