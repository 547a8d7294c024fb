package dev.verbena.sdp.channel;

import dev.verbena.sdp.socket.BareImpl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A listening channel, seen as a server socket. */
final class ChannelServerSocket extends ServerSocket {
  private final SdpServerSocketChannel channel;
  private final BareImpl options;

  ChannelServerSocket(SdpServerSocketChannel channel, BareImpl options) {
    super(options);
    this.channel = channel;
    this.options = options;
  }

  @Override
  public ServerSocketChannel getChannel() {
    return channel;
  }

  @Override
  public void bind(@Nullable SocketAddress local, int backlog) throws IOException {
    SocketView.call(() -> channel.bind(local, backlog));
  }

  @Override
  public Socket accept() throws IOException {
    return SocketView.call(
        () -> {
          SocketChannel client = channel.accept(options.timeoutMs());
          if (client == null) {
            throw new IllegalBlockingModeException();
          }
          return client.socket();
        });
  }

  @Override
  public @Nullable SocketAddress getLocalSocketAddress() {
    return channel.local();
  }

  @Override
  public @Nullable InetAddress getInetAddress() {
    InetSocketAddress local = channel.local();
    return local == null ? null : local.getAddress();
  }

  @Override
  public int getLocalPort() {
    InetSocketAddress local = channel.local();
    return local == null ? -1 : local.getPort();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  @Override
  public boolean isBound() {
    return channel.local() != null;
  }

  @Override
  public boolean isClosed() {
    return !channel.isOpen();
  }

  @Override
  public String toString() {
    return "ServerSocket[" + channel.local() + "]";
  }
}
