package dev.verbena.sdp.channel;

import static java.nio.channels.SelectionKey.OP_ACCEPT;

import dev.verbena.sdp.rules.Route;
import dev.verbena.sdp.socket.BareImpl;
import dev.verbena.sdp.stream.Acceptor;
import dev.verbena.sdp.stream.Buffers;
import dev.verbena.sdp.stream.Jdk;
import dev.verbena.sdp.stream.Policy;
import dev.verbena.sdp.stream.Pollable;
import dev.verbena.sdp.stream.SdpStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.nio.channels.AlreadyBoundException;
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

/** A listening channel that turns out to be SDP, TCP or both as it binds. */
final class SdpServerSocketChannel extends ServerSocketChannel implements Readiness.Owner {
  private final Policy policy;
  private final ServerSocketChannel tcp;
  private final Buffers buffers = new Buffers();
  private final Readiness readiness = new Readiness();
  private volatile @Nullable Acceptor acceptor;
  private @Nullable ServerSocket socket;

  SdpServerSocketChannel(SelectorProvider provider, Policy policy, ServerSocketChannel tcp) {
    super(provider);
    this.policy = policy;
    this.tcp = tcp;
  }

  @Override
  public Readiness readiness() {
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
      } else if (asked.isUnresolved() || policy.rules().toListen(asked) == Route.TCP) {
        tcp.bind(local, backlog).configureBlocking(isBlocking());
        readiness.follow(tcp);
      } else {
        Acceptor listening =
            policy.listen(asked, backlog, buffers, at -> tcp.bind(at, backlog).socket());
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
    Acceptor.Arrival arrival = null;
    if (waits) {
      begin();
    }
    try {
      arrival = next(waits, timeoutMs);
    } finally {
      if (waits) {
        leave(arrival != null);
      }
    }
    return switch (arrival) {
      case null -> null;
      case Acceptor.OverTcp(Socket client) ->
          new SdpSocketChannel(provider(), policy, client.getChannel());
      case Acceptor.OverSdp(SdpStream stream) -> {
        try {
          SdpSocketChannel client =
              new SdpSocketChannel(provider(), policy, Jdk.provider().openSocketChannel());
          client.adopt(stream);
          yield client;
        } catch (IOException outOfDescriptors) {
          arrival.discard();
          throw outOfDescriptors;
        }
      }
    };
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

  private Acceptor.@Nullable Arrival next(boolean waits, int timeoutMs) throws IOException {
    Acceptor listening = acceptor;
    if (listening != null) {
      return waits || listening.isClosed()
          ? listening.accept(Pollable.timeoutNs(timeoutMs))
          : listening.take();
    } else if (waits) {
      return new Acceptor.OverTcp(policy.accept(tcp.socket(), timeoutMs));
    }
    SocketChannel client = tcp.accept();
    return client == null || !policy.admit(client.socket())
        ? null
        : new Acceptor.OverTcp(client.socket());
  }
}
