package dev.verbena.sdp.socket;

import dev.verbena.sdp.stream.Acceptor;
import dev.verbena.sdp.stream.Buffers;
import dev.verbena.sdp.stream.Policy;
import dev.verbena.sdp.stream.Pollable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A server socket that turns out to be SDP or TCP as it binds. */
final class SdpServerSocketImpl extends BareImpl {
  private final Policy policy;
  private final Buffers buffers = new Buffers();
  private final ServerSocket tcp;
  private volatile @Nullable Acceptor acceptor;

  SdpServerSocketImpl(Policy policy, ServerSocket tcp) {
    this.policy = policy;
    this.tcp = tcp;
  }

  @Override
  protected void bind(InetAddress host, int port) {
    address = host;
    localport = port;
  }

  @Override
  protected void listen(int backlog) throws IOException {
    InetSocketAddress asked = new InetSocketAddress(address, localport);
    if (policy.listensWithSdp(asked)) {
      Acceptor listening = policy.listen(asked, buffers);
      listening.setBacklog(backlog);
      acceptor = listening;
      localport = listening.address().getPort();
    } else {
      tcp.bind(asked, backlog);
      localport = tcp.getLocalPort();
    }
  }

  @Override
  protected void accept(SocketImpl into) throws IOException {
    Acceptor listening = acceptor;
    if (!(into instanceof SdpSocketImpl client)) {
      throw new SocketException("An SDP server socket can accept only into an SDP socket");
    } else if (listening != null) {
      client.adopt(listening.accept(Pollable.timeoutNs(timeoutMs())));
    } else {
      try {
        client.adopt(policy.accept(tcp, timeoutMs()));
      } catch (SocketException e) {
        throw fromInside(e);
      }
    }
  }

  @Override
  protected void close() throws IOException {
    Acceptor listening = acceptor;
    if (listening != null) {
      listening.close();
    }
    tcp.close();
  }

  @Override
  protected <T> void setOption(SocketOption<T> name, T value) throws IOException {
    tcp.setOption(name, value);
    buffers.note(name, value);
  }

  @Override
  protected <T> T getOption(SocketOption<T> name) throws IOException {
    return tcp.getOption(name);
  }

  @Override
  protected Set<SocketOption<?>> supportedOptions() {
    return tcp.supportedOptions();
  }
}
