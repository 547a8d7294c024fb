package dev.verbena.sdp.channel;

import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import dev.verbena.sdp.socket.BareImpl;
import dev.verbena.sdp.stream.Buffers;
import dev.verbena.sdp.stream.Dialing;
import dev.verbena.sdp.stream.Policy;
import dev.verbena.sdp.stream.Pollable;
import dev.verbena.sdp.stream.ReadLocks;
import dev.verbena.sdp.stream.SdpStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.spi.SelectorProvider;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A channel that turns out to be SDP or TCP as it connects. A channel of the JDK's keeps its
 * options and its bound port, and takes every call if it comes to TCP.
 */
final class SdpSocketChannel extends SocketChannel implements ChannelReadiness.Owner {

  private final Policy policy;
  private final SocketChannel tcp;
  private final @Nullable ProtocolFamily family;
  private final Buffers buffers = new Buffers();
  private final ChannelReadiness readiness = new ChannelReadiness();
  private final ReentrantLock connecting = new ReentrantLock();

  // Each keeps another thread's bytes out from between the buffers of one call.
  private final ReentrantLock reading = new ReentrantLock();
  private final ReentrantLock writing = new ReentrantLock();

  private volatile @Nullable Dialing dialing;
  private volatile @Nullable SdpStream stream;
  private volatile @Nullable InetSocketAddress askedToBind;
  private volatile boolean outputShut;
  private volatile boolean inputShut;
  private @Nullable Socket socket;

  SdpSocketChannel(
      SelectorProvider provider,
      Policy policy,
      SocketChannel tcp,
      @Nullable ProtocolFamily family) {
    super(provider);
    this.family = family;
    this.policy = policy;
    this.tcp = tcp;
    if (tcp.isConnected()) {
      readiness.follow(tcp);
    }
  }

  void adopt(SdpStream connected) {
    connected.makeInterruptible();
    stream = connected;
    readiness.follow(connected.events(), OP_READ | OP_WRITE);
  }

  @Override
  public ChannelReadiness readiness() {
    return readiness;
  }

  @Override
  public boolean connect(SocketAddress address) throws IOException {
    return connect(address, 0);
  }

  boolean connect(SocketAddress address, int timeoutMs) throws IOException {
    InetSocketAddress remote = Policy.target(Objects.requireNonNull(address));
    connecting.lock();
    try {
      checkUnused();
      if (remote.isUnresolved()) {
        throw new UnresolvedAddressException();
      } else if (!policy.connectsWithSdp(askedToBind, remote)) {
        useTcp();
        return overTcp(
            () -> timeoutMs == 0 ? tcp.connect(address) : timedConnect(address, timeoutMs));
      }
      SdpProvider.checkFamily(family, (InetSocketAddress) address);
      InetSocketAddress bound = (InetSocketAddress) tcp.getLocalAddress();
      if (bound != null) {
        // The iwarp device binds the same port.
        tcp.setOption(StandardSocketOptions.SO_REUSEADDR, true);
      }
      Dialing attempt = new Dialing(policy, buffers, bound, remote, timeoutMs);
      dialing = attempt;
      readiness.follow(attempt, OP_CONNECT);
      if (!isOpen()) {
        // A close that came before the attempt was stored has not seen it.
        attempt.abandon();
        throw new AsynchronousCloseException();
      }
      return isBlocking() && finish(attempt, Pollable.timeoutNs(timeoutMs));
    } finally {
      connecting.unlock();
    }
  }

  @Override
  public boolean finishConnect() throws IOException {
    connecting.lock();
    try {
      checkOpen();
      Dialing attempt = dialing;
      if (attempt == null) {
        return stream != null || overTcp(tcp::finishConnect);
      }
      return (isBlocking() || attempt.poll(OP_CONNECT) != 0) && finish(attempt, Pollable.FOREVER);
    } finally {
      connecting.unlock();
    }
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    return read(target, isBlocking(), Pollable.FOREVER);
  }

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, targets.length);
    if (connected() == null) {
      return overTcp(() -> tcp.read(targets, offset, length));
    }
    reading.lock();
    try {
      long total = 0;
      for (int i = offset; i < offset + length; i++) {
        int count = readAlone(targets[i], isBlocking() && total == 0, Pollable.FOREVER);
        if (count < 0) {
          return total == 0 ? -1 : total;
        }
        total += count;
        if (targets[i].hasRemaining()) {
          break;
        }
      }
      return total;
    } finally {
      reading.unlock();
    }
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    writing.lock();
    try {
      return write(source, false);
    } finally {
      writing.unlock();
    }
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, sources.length);
    if (connected() == null) {
      return overTcp(() -> tcp.write(sources, offset, length));
    }
    writing.lock();
    try {
      int last = offset + length - 1;
      while (last > offset && !sources[last].hasRemaining()) {
        last--;
      }
      long total = 0;
      for (int i = offset; i <= last; i++) {
        total += write(sources[i], i < last);
        if (sources[i].hasRemaining()) {
          break;
        }
      }
      return total;
    } finally {
      writing.unlock();
    }
  }

  int read(ByteBuffer target, boolean waits, long timeoutNs) throws IOException {
    long leftNs = ReadLocks.lock(reading, timeoutNs);
    try {
      return readAlone(target, waits, leftNs);
    } finally {
      reading.unlock();
    }
  }

  private int readAlone(ByteBuffer target, boolean waits, long timeoutNs) throws IOException {
    SdpStream sdp = connected();
    if (sdp == null) {
      return overTcp(() -> tcp.read(target));
    } else if (target.isReadOnly()) {
      throw new IllegalArgumentException("Read-only buffer");
    } else if (!target.hasRemaining()) {
      return inputShut ? -1 : 0;
    } else if (!waits) {
      try {
        return sdp.tryRead(target);
      } catch (SocketException e) {
        throw isOpen() ? e : new AsynchronousCloseException();
      }
    }
    begin();
    try {
      return sdp.read(target, timeoutNs);
    } finally {
      leave();
    }
  }

  private int write(ByteBuffer source, boolean more) throws IOException {
    SdpStream sdp = connected();
    if (sdp == null) {
      return overTcp(() -> tcp.write(source));
    } else if (outputShut) {
      throw new ClosedChannelException();
    }
    try {
      return isBlocking() ? writeAll(sdp, source, more) : sdp.tryWrite(source, more);
    } catch (SocketException e) {
      throw isOpen() && !outputShut ? e : new AsynchronousCloseException();
    }
  }

  private int writeAll(SdpStream sdp, ByteBuffer source, boolean more) throws IOException {
    int count = source.remaining();
    begin();
    try {
      sdp.write(source, more);
      return count;
    } finally {
      leave();
    }
  }

  @Override
  public SocketChannel bind(@Nullable SocketAddress local) throws IOException {
    checkUnused();
    tcp.bind(local);
    askedToBind = local instanceof InetSocketAddress inet ? inet : new InetSocketAddress(0);
    return this;
  }

  @Override
  public SocketChannel shutdownInput() throws IOException {
    SdpStream sdp = connected();
    // First, since the thread whose read this ends may ask.
    inputShut = true;
    if (sdp == null) {
      tcp.shutdownInput();
    } else {
      sdp.shutdownInput();
    }
    return this;
  }

  @Override
  public SocketChannel shutdownOutput() throws IOException {
    SdpStream sdp = connected();
    // First, since a write that this ends looks at it.
    outputShut = true;
    if (sdp == null) {
      tcp.shutdownOutput();
    } else {
      sdp.shutdownOutput();
    }
    return this;
  }

  @Override
  public <T> SocketChannel setOption(SocketOption<T> name, T value) throws IOException {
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
  public boolean isConnected() {
    return isOpen() && dialing == null && (stream != null || tcp.isConnected());
  }

  @Override
  public boolean isConnectionPending() {
    return isOpen() && (dialing != null || tcp.isConnectionPending());
  }

  @Override
  public @Nullable SocketAddress getLocalAddress() throws IOException {
    checkOpen();
    return local();
  }

  @Override
  public @Nullable SocketAddress getRemoteAddress() throws IOException {
    checkOpen();
    return remote();
  }

  @Override
  public synchronized Socket socket() {
    try {
      if (socket == null) {
        socket = new ChannelSocket(this, BareImpl.of(this));
      }
      return socket;
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return "SocketChannel[" + (stream != null ? "SDP " : "") + local() + " to " + remote() + "]";
  }

  @Nullable InetSocketAddress local() {
    SdpStream sdp = stream;
    return sdp != null ? sdp.local() : (InetSocketAddress) tcp.socket().getLocalSocketAddress();
  }

  @Nullable InetSocketAddress remote() {
    SdpStream sdp = stream;
    return sdp != null ? sdp.remote() : (InetSocketAddress) tcp.socket().getRemoteSocketAddress();
  }

  boolean isShut(boolean input) {
    return input ? inputShut : outputShut;
  }

  /** Reads for the channel's socket, which has a timeout. */
  int read(byte[] bytes, int offset, int length, int timeoutMs) throws IOException {
    if (connected() != null) {
      return read(ByteBuffer.wrap(bytes, offset, length), true, Pollable.timeoutNs(timeoutMs));
    }
    if (inputShut) {
      return -1;
    }
    tcp.socket().setSoTimeout(timeoutMs);
    return overTcp(() -> tcp.socket().getInputStream().read(bytes, offset, length));
  }

  int available() throws IOException {
    SdpStream sdp = connected();
    return sdp != null
        ? sdp.available()
        : inputShut ? 0 : tcp.socket().getInputStream().available();
  }

  void sendUrgentData(int data) throws IOException {
    if (connected() != null) {
      throw new SocketException("Urgent data not supported");
    }
    tcp.socket().sendUrgentData(data);
  }

  void setUrgentInline(boolean inline) throws SocketException {
    tcp.socket().setOOBInline(inline);
  }

  @Override
  protected void implCloseSelectableChannel() throws IOException {
    try (tcp) {
      Dialing attempt = dialing;
      SdpStream sdp = stream;
      if (sdp != null) {
        int linger = tcp.getOption(StandardSocketOptions.SO_LINGER);
        sdp.close(isBlocking() || linger == 0 ? linger : -1);
      } else if (attempt != null) {
        attempt.abandon();
      }
    }
  }

  @Override
  protected void implConfigureBlocking(boolean blocking) throws IOException {
    readiness.configureBlocking(blocking);
  }

  private boolean finish(Dialing attempt, long timeoutNs) throws IOException {
    boolean done = false;
    begin();
    try {
      if (isOpen() && !attempt.await(OP_CONNECT, timeoutNs)) {
        throw attempt.timedOut();
      }
      adopt(attempt.result());
      dialing = null;
      done = isOpen();
    } finally {
      try {
        leave();
      } finally {
        if (!done) {
          attempt.abandon();
          close();
        }
      }
    }
    return true;
  }

  private void useTcp() throws IOException {
    synchronized (blockingLock()) {
      tcp.configureBlocking(isBlocking());
      readiness.follow(tcp);
    }
  }

  private boolean timedConnect(SocketAddress address, int timeoutMs) throws IOException {
    tcp.socket().connect(address, timeoutMs);
    return true;
  }

  /** A failed connect or an interrupt closes the JDK's channel, and so must close this one. */
  private <T> T overTcp(SocketView.Call<T> call) throws IOException {
    try {
      return call.run();
    } finally {
      if (!tcp.isOpen()) {
        close();
      }
    }
  }

  /** Ends a blocking call. A virtual thread can see its interrupt before the close has begun. */
  private void leave() throws IOException {
    boolean interrupted = Thread.currentThread().isInterrupted();
    if (interrupted) {
      close();
    }
    end(isOpen() || interrupted);
    if (interrupted) {
      throw new ClosedByInterruptException();
    }
  }

  /** Returns the stream, or null if the connection is TCP's. */
  private @Nullable SdpStream connected() throws ClosedChannelException {
    SdpStream sdp = stream;
    boolean connected = sdp != null || isConnected();
    // Last, since a close also ends the connection.
    checkOpen();
    if (!connected) {
      throw new NotYetConnectedException();
    }
    return sdp;
  }

  private void checkUnused() throws ClosedChannelException {
    checkOpen();
    if (isConnected()) {
      throw new AlreadyConnectedException();
    } else if (isConnectionPending()) {
      throw new ConnectionPendingException();
    }
  }

  private void checkOpen() throws ClosedChannelException {
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
  }
}
