package dev.verbena.sdp.channel;

import dev.verbena.sdp.socket.BareImpl;
import dev.verbena.sdp.socket.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A channel, seen as a socket. */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // The channel has its own locks.
final class ChannelSocket extends Socket {
  private final SdpSocketChannel channel;
  private final BareImpl options;

  ChannelSocket(SdpSocketChannel channel, BareImpl options) throws SocketException {
    super(options);
    this.channel = channel;
    this.options = options;
  }

  @Override
  public SocketChannel getChannel() {
    return channel;
  }

  @Override
  public void connect(SocketAddress remote, int timeoutMs) throws IOException {
    if (remote == null || timeoutMs < 0) {
      throw new IllegalArgumentException("A connect needs an address, and a timeout of 0 or more");
    } else if (remote instanceof InetSocketAddress inet && inet.isUnresolved()) {
      if (isClosed() || isConnected()) {
        throw new SocketException(isClosed() ? "Socket is closed" : "Already connected");
      }
      close();
      throw new UnknownHostException(inet.getHostString());
    }
    checkBlocking();
    SocketView.call(() -> channel.connect(remote, timeoutMs));
  }

  @Override
  public void sendUrgentData(int data) throws IOException {
    channel.sendUrgentData(data);
  }

  @Override
  public void setOOBInline(boolean on) throws SocketException {
    super.setOOBInline(on);
    channel.setUrgentInline(on);
  }

  @Override
  public void bind(@Nullable SocketAddress local) throws IOException {
    SocketView.call(() -> channel.bind(local));
  }

  @Override
  public @Nullable SocketAddress getRemoteSocketAddress() {
    return channel.remote();
  }

  @Override
  public @Nullable SocketAddress getLocalSocketAddress() {
    return channel.local();
  }

  @Override
  public @Nullable InetAddress getInetAddress() {
    InetSocketAddress remote = channel.remote();
    return remote == null ? null : remote.getAddress();
  }

  @Override
  public int getPort() {
    InetSocketAddress remote = channel.remote();
    return remote == null ? 0 : remote.getPort();
  }

  @Override
  public InetAddress getLocalAddress() {
    return Objects.requireNonNullElse(channel.local(), new InetSocketAddress(0)).getAddress();
  }

  @Override
  public int getLocalPort() {
    InetSocketAddress local = channel.local();
    return local == null ? -1 : local.getPort();
  }

  @Override
  public InputStream getInputStream() throws IOException {
    checkUsable(isInputShutdown(), "input");
    return Streams.input(
        (bytes, offset, length) -> {
          checkBlocking();
          return channel.read(bytes, offset, length, options.timeoutMs());
        },
        channel::available,
        channel);
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    checkUsable(isOutputShutdown(), "output");
    return Streams.output(
        (bytes, offset, length) -> {
          checkBlocking();
          return channel.write(ByteBuffer.wrap(bytes, offset, length));
        },
        channel);
  }

  @Override
  public void shutdownInput() throws IOException {
    SocketView.call(channel::shutdownInput);
  }

  @Override
  public void shutdownOutput() throws IOException {
    SocketView.call(channel::shutdownOutput);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  @Override
  public boolean isConnected() {
    return channel.isConnected();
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
  public boolean isInputShutdown() {
    return channel.isShut(true);
  }

  @Override
  public boolean isOutputShutdown() {
    return channel.isShut(false);
  }

  @Override
  public String toString() {
    return channel.toString();
  }

  private void checkUsable(boolean shut, String half) throws SocketException {
    if (isClosed() || !isConnected()) {
      throw new SocketException(isClosed() ? "Socket is closed" : "Socket is not connected");
    } else if (shut) {
      throw new SocketException("Socket " + half + " is shutdown");
    }
  }

  private void checkBlocking() {
    if (!channel.isBlocking()) {
      throw new IllegalBlockingModeException();
    }
  }
}
