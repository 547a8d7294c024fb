package dev.verbena.agent.strict;

import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static java.util.Objects.requireNonNull;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.StrictSocket;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.boot.Watch;
import dev.verbena.sdp.stream.Acceptor;
import dev.verbena.sdp.stream.Buffers;
import dev.verbena.sdp.stream.Dialing;
import dev.verbena.sdp.stream.Policy;
import dev.verbena.sdp.stream.Pollable;
import dev.verbena.sdp.stream.SdpStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import org.jspecify.annotations.Nullable;

/** Applies the rules to one socket, and holds its listener, its connect or its stream. */
final class RuledSocket extends StrictSocket {
  private final Policy policy;
  private final TrackedSocket socket;
  private final Buffers buffers = new Buffers();
  private final Registrations registrations;
  private volatile @Nullable InetSocketAddress askedToBind;
  private volatile @Nullable Acceptor acceptor;
  private volatile @Nullable Dialing dialing;
  private volatile @Nullable StreamCalls calls;
  private volatile int lingerSeconds = -1;

  RuledSocket(Policy policy, TrackedSocket socket) {
    this.policy = policy;
    this.socket = socket;
    registrations = new Registrations(socket.number);
  }

  @Override
  public void noteOption(SocketOption<?> name, Object value) {
    buffers.note(name, value);
    if (name == StandardSocketOptions.SO_LINGER) {
      lingerSeconds = (Integer) value;
    }
  }

  @Override
  public boolean bind(InetSocketAddress local) throws IOException {
    if (!listener || !policy.listensWithSdp(local) || Exemptions.coverCaller()) {
      askedToBind = local;
      return false;
    }
    Watch.prepare();
    Acceptor listening = policy.listen(local, buffers);
    acceptor = listening;
    speakSdp(listening, OP_ACCEPT);
    return true;
  }

  @Override
  public boolean connect(InetSocketAddress peer) throws IOException {
    InetSocketAddress asked = askedToBind;
    InetSocketAddress bound = asked == null ? null : JdkCalls.get().localAddress(socket.fd);
    // A bind that failed has left it with no port.
    boolean isBound = bound != null && bound.getPort() != 0;
    if (!policy.connectsWithSdp(isBound ? asked : null, peer) || Exemptions.coverCaller()) {
      return false;
    } else if (socket.asynchronous) {
      throw new ConnectException(
          "The rules ask for SDP to "
              + peer
              + ", which asynchronous channels cannot speak. Give that address a 'use both' rule.");
    } else if (isBound) {
      // The iwarp device binds the same port.
      JdkCalls.get().allowAddressReuse(socket.fd);
    }
    Watch.prepare();
    Dialing attempt = new Dialing(policy, buffers, isBound ? bound : null, peer, 0);
    dialing = attempt;
    speakSdp(attempt, OP_CONNECT);
    return true;
  }

  @Override
  public boolean register(Watch selector, int events) {
    registrations.set(selector, events);
    return isSdp;
  }

  @Override
  public void listen(int backlog) {
    requireNonNull(acceptor).setBacklog(backlog);
  }

  @Override
  public boolean hasArrival() throws SocketException {
    Acceptor listening = requireNonNull(acceptor);
    if (listening.isClosed()) {
      throw new SocketException("Socket closed");
    }
    return listening.poll(OP_ACCEPT) != 0;
  }

  @Override
  public @Nullable InetSocketAddress accept(StrictSocket into) {
    SdpStream stream = requireNonNull(acceptor).take();
    if (stream == null) {
      return null;
    }
    into.ofChannel = ofChannel;
    ((RuledSocket) into).adopt(stream);
    return stream.remote();
  }

  @Override
  public synchronized boolean finishConnect() throws IOException {
    Dialing attempt = dialing;
    if (attempt != null && attempt.poll(OP_CONNECT) != 0) {
      adopt(attempt.result());
      dialing = null;
    }
    return calls != null;
  }

  @Override
  public InetSocketAddress localAddress() {
    Acceptor listening = acceptor;
    return listening != null ? listening.address() : calls().stream.local();
  }

  @Override
  public long read(long address, int length) throws IOException {
    return calls().read(address, length, socket.blocking);
  }

  @Override
  public long readv(long vectors, int count) throws IOException {
    return calls().readv(vectors, count, socket.blocking);
  }

  @Override
  public long write(long address, int length) throws IOException {
    return calls().write(address, length, socket.blocking);
  }

  @Override
  public long writev(long vectors, int count) throws IOException {
    return calls().writev(vectors, count, socket.blocking);
  }

  @Override
  public int available() throws IOException {
    return calls().stream.available();
  }

  @Override
  public void await(int events, long timeoutNs) throws IOException {
    StreamCalls connected = calls;
    Dialing attempt = dialing;
    if (connected != null) {
      connected.await(events == Watch.EPOLLIN ? OP_READ : OP_WRITE, timeoutNs);
    } else if (attempt == null) {
      var _ = hasTimedOut(requireNonNull(acceptor), OP_ACCEPT, timeoutNs);
    } else if (hasTimedOut(attempt, OP_CONNECT, timeoutNs)) {
      throw attempt.timedOut();
    }
  }

  @Override
  public void shutdown(boolean input, boolean output) {
    if (input) {
      calls().stream.shutdownInput();
    }
    if (output) {
      calls().stream.shutdownOutput();
    }
  }

  @Override
  public void close() {
    Acceptor listening = acceptor;
    StreamCalls connected;
    synchronized (this) {
      Dialing attempt = dialing;
      if (attempt != null) {
        attempt.abandon();
      }
      connected = calls;
    }
    if (connected != null) {
      connected.stream.close(lingerSeconds);
    } else if (listening != null) {
      listening.close();
    }
  }

  private void adopt(SdpStream stream) {
    calls = new StreamCalls(stream, ofChannel);
    speakSdp(stream.events(), OP_READ | OP_WRITE);
  }

  private synchronized void speakSdp(Pollable source, int events) {
    registrations.follow(source, events);
    isSdp = true;
  }

  private StreamCalls calls() {
    return requireNonNull(calls);
  }

  private static boolean hasTimedOut(Pollable source, int event, long timeoutNs) {
    try {
      return !source.await(event, timeoutNs);
    } catch (InterruptedIOException _) {
      // The JDK looks at the interrupt itself.
      return false;
    }
  }
}
