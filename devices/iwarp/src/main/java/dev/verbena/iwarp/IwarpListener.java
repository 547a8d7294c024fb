package dev.verbena.iwarp;

import dev.verbena.core.ListenOptions;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.core.support.ListenerMarker;
import dev.verbena.core.support.SocketFailures;
import dev.verbena.iwarp.engine.MpaFrame;
import dev.verbena.runtime.Quietly;
import dev.verbena.soft.LocalAddresses;
import dev.verbena.soft.SilentClients;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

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

  /** It is also the descriptor to spare, for telling a client that there is no other. */
  private @Nullable DatagramChannel marker;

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
      channel = ServerSocketChannel.open();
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
      dropMarker();
      silent.dropAll();
    }
    device.sockets.closeNow(channel);
  }

  private synchronized void resume() {
    if (!stopped) {
      holdMarker();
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
          refuseStranger(client);
        }
      }
    } catch (IOException e) {
      if (!refuseForDescriptors()) {
        // The socket stays ready, so waiting on it would spin.
        device.sockets.watch(key, 0);
        device.loop().schedule(PAUSE_WITHOUT_DESCRIPTORS, this::resume);
      }
    }
  }

  /** Reads nothing from a peer that is not allowed, and keeps nothing for it. */
  private static void refuseStranger(SocketChannel client) {
    try (client) {
      client.write(Refusal.NOT_TAKEN.toBytes());
    } catch (IOException _) {
      // It has gone already.
    }
  }

  private boolean refuseForDescriptors() {
    dropMarker();
    try (SocketChannel client = channel.accept()) {
      if (client != null) {
        client.write(Refusal.NO_DESCRIPTORS.toBytes());
      }
      return true;
    } catch (IOException _) {
      return false;
    } finally {
      holdMarker();
    }
  }

  private void holdMarker() {
    try {
      marker = marker == null ? ListenerMarker.hold(address.getPort()) : marker;
    } catch (IOException _) {
      // The next client that finds no descriptor leads here again.
    }
  }

  private void dropMarker() {
    if (marker != null) {
      Quietly.close(marker);
      marker = null;
    }
  }

  private void awaitRequest(TcpSocket client) throws IOException {
    silent.add(client);
    if (device.tls != null) {
      client.startTls(device.tls, null);
    }
    client.onReady(() -> readRequest(client));
    client.watch(SelectionKey.OP_READ);
    readRequest(client);
  }

  private synchronized void readRequest(TcpSocket client) {
    try {
      if (!silent.contains(client) || !client.hasFirstByte()) {
        return;
      } else if (client.peerSpeaksTls() != (device.tls != null)) {
        client.dropTls();
        turnAway(client, (device.tls != null ? Refusal.NEEDS_TLS : Refusal.HAS_NO_TLS).toBytes());
        return;
      }
      MpaFrame frame = client.handshake() ? client.readSetup(false) : null;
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
    } catch (SSLException _) {
      // The client learns why from an alert.
      turnAway(client, ByteBuffer.allocate(0));
    } catch (IOException _) {
      silent.drop(client);
    }
  }

  private void turnAway(TcpSocket client, ByteBuffer reason) {
    silent.forget(client);
    device.lingering.add(client, reason);
  }
}
