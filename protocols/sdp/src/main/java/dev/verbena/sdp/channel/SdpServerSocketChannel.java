package dev.verbena.sdp.channel;

import static java.nio.channels.SelectionKey.OP_ACCEPT;

import dev.verbena.sdp.socket.BareImpl;
import dev.verbena.sdp.stream.Acceptor;
import dev.verbena.sdp.stream.Buffers;
import dev.verbena.sdp.stream.Policy;
import dev.verbena.sdp.stream.Pollable;
import dev.verbena.sdp.stream.SdpStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NotYetBoundException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.channels.spi.SelectorProvider;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A listening channel that turns out to be SDP or TCP as it binds. */
final class SdpServerSocketChannel extends ServerSocketChannel implements ChannelReadiness.Owner {
  private final Policy policy;
  private final ServerSocketChannel tcp;
  private final @Nullable ProtocolFamily family;
  private final Buffers buffers = new Buffers();
  private final ChannelReadiness readiness = new ChannelReadiness();
  private volatile @Nullable Acceptor acceptor;
  private @Nullable ServerSocket socket;

  SdpServerSocketChannel(
      SelectorProvider provider,
      Policy policy,
      ServerSocketChannel tcp,
      @Nullable ProtocolFamily family) {
    super(provider);
    this.family = family;
    this.policy = policy;
    this.tcp = tcp;
  }

  @Override
  public ChannelReadiness readiness() {
    return readiness;
  }

  @Override
  public ServerSocketChannel bind(@Nullable SocketAddress local, int backlog) throws IOException {
    if (!(Objects.requireNonNullElse(local, new InetSocketAddress(0))
        instanceof InetSocketAddress asked)) {
      throw new UnsupportedAddressTypeException();
    }
    synchronized (blockingLock()) {
      if (getLocalAddress() != null) {
        throw new AlreadyBoundException();
      } else if (!policy.listensWithSdp(asked)) {
        tcp.bind(local, backlog).configureBlocking(isBlocking());
        readiness.follow(tcp);
      } else {
        SdpProvider.checkFamily(family, asked);
        Acceptor listening = policy.listen(asked, buffers);
        listening.setBacklog(backlog);
        acceptor = listening;
        readiness.follow(listening, OP_ACCEPT);
        if (!isOpen()) {
          listening.close();
        }
      }
    }
    return this;
  }

  @Override
  public @Nullable SocketChannel accept() throws IOException {
    return accept(0);
  }

  @Nullable SocketChannel accept(int timeoutMs) throws IOException {
    if (getLocalAddress() == null) {
      throw new NotYetBoundException();
    }
    boolean waits = isBlocking();
    SdpSocketChannel client = null;
    if (waits) {
      begin();
    }
    try {
      client = next(waits, timeoutMs);
    } catch (SocketException e) {
      throw isOpen() ? e : new AsynchronousCloseException();
    } finally {
      if (waits) {
        leave(client != null);
      }
    }
    return client;
  }

  @Override
  public <T> ServerSocketChannel setOption(SocketOption<T> name, T value) throws IOException {
    tcp.setOption(name, value);
    buffers.note(name, value);
    return this;
  }

  @Override
  public <T> T getOption(SocketOption<T> name) throws IOException {
    return tcp.getOption(name);
  }

  @Override
  public Set<SocketOption<?>> supportedOptions() {
    return tcp.supportedOptions();
  }

  @Override
  public @Nullable SocketAddress getLocalAddress() throws IOException {
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
    return local();
  }

  @Override
  public synchronized ServerSocket socket() {
    if (socket == null) {
      socket = new ChannelServerSocket(this, BareImpl.of(this));
    }
    return socket;
  }

  @Nullable InetSocketAddress local() {
    Acceptor listening = acceptor;
    return listening != null
        ? listening.address()
        : (InetSocketAddress) tcp.socket().getLocalSocketAddress();
  }

  @Override
  protected void implCloseSelectableChannel() throws IOException {
    Acceptor listening = acceptor;
    if (listening != null) {
      listening.close();
    }
    tcp.close();
  }

  @Override
  protected void implConfigureBlocking(boolean blocking) throws IOException {
    readiness.configureBlocking(blocking);
  }

  /** The JDK's channel, or a virtual thread, can see an interrupt before this channel has. */
  private void leave(boolean accepted) throws IOException {
    boolean interrupted = Thread.currentThread().isInterrupted();
    if (interrupted) {
      close();
    }
    end(accepted || interrupted);
    if (interrupted && !accepted) {
      throw new ClosedByInterruptException();
    }
  }

  private @Nullable SdpSocketChannel next(boolean waits, int timeoutMs) throws IOException {
    Acceptor listening = acceptor;
    if (listening != null) {
      SdpStream stream =
          waits || listening.isClosed()
              ? listening.accept(Pollable.timeoutNs(timeoutMs))
              : listening.take();
      return stream == null ? null : wrap(stream);
    }
    SocketChannel client =
        waits ? policy.accept(tcp.socket(), timeoutMs).getChannel() : tcp.accept();
    return client == null || !policy.admit(client.socket())
        ? null
        : new SdpSocketChannel(provider(), policy, client, family);
  }

  private SdpSocketChannel wrap(SdpStream stream) throws IOException {
    try {
      SdpSocketChannel client =
          new SdpSocketChannel(provider(), policy, SocketChannel.open(), family);
      client.adopt(stream);
      return client;
    } catch (IOException outOfDescriptors) {
      stream.close(0);
      throw outOfDescriptors;
    }
  }
}
