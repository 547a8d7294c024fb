package dev.verbena.iwarp;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Tls;
import dev.verbena.core.support.SocketFailures;
import dev.verbena.iwarp.engine.ByteStream;
import dev.verbena.iwarp.engine.MpaFrame;
import dev.verbena.iwarp.engine.VectorStream;
import dev.verbena.runtime.Log;
import dev.verbena.runtime.Workers;
import dev.verbena.soft.LocalAddresses;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * A TCP socket, with TLS if that is asked for. It never blocks, so interrupting a thread that is
 * using it does not close it.
 */
final class TcpSocket implements ByteStream {
  private static final int KEEPALIVE_PROBES = 3;
  private static final int LONGEST_KEEPALIVE_S = 32_767;
  private static final int DSCP_BITS = 0xfc;
  private static final int TLS_ALERT = 21;
  private static final int TLS_HANDSHAKE = 22;

  private static final String PORT_MAPPER =
      " If the server is on an iWARP card, stop iwpmd on its host and restart it: iwpmd moves a card's listener to another port.";

  /** A connection that moves little never pays for finding its descriptor. */
  private static final int LISTS_BEFORE_VECTORS = 64;

  private final Sockets sockets;
  private final SocketChannel channel;
  private final SelectionKey key;
  final SelectorSleeper.Registration registration = new SelectorSleeper.Registration();
  private final ByteBuffer setup = ByteBuffer.allocate(MpaFrame.LARGEST);
  private @Nullable TlsStream tls;
  private int firstByte = -1;
  private int lists;
  private volatile @Nullable VectorStream vectors;

  /** Takes a channel over, and closes it on failure. */
  TcpSocket(Sockets sockets, SocketChannel channel) throws IOException {
    this.sockets = sockets;
    this.channel = channel;
    try {
      channel.configureBlocking(false);
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
      key = sockets.register(channel);
    } catch (IOException e) {
      sockets.close(channel);
      throw e;
    }
  }

  static TcpSocket open(Sockets sockets) {
    try {
      return new TcpSocket(sockets, SocketChannel.open());
    } catch (IOException e) {
      throw SocketFailures.ofOpen("open a socket", e);
    }
  }

  void bind(InetSocketAddress local) {
    try {
      channel.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(local);
    } catch (IOException | UnsupportedAddressTypeException e) {
      throw SocketFailures.ofBind(IwarpDevice.NAME, local, LocalAddresses.all(), e);
    }
  }

  /** Starts to connect or goes on with it, and returns whether it is done. */
  boolean connect(InetSocketAddress address) {
    try {
      return (channel.isConnectionPending() || !channel.connect(address))
          ? channel.finishConnect()
          : channel.isConnected();
    } catch (IOException | UnsupportedAddressTypeException e) {
      RdmaException failure = SocketFailures.ofConnect(IwarpDevice.NAME, address, e);
      if (failure.reason() != Reason.REFUSED || address.getAddress().isLoopbackAddress()) {
        throw failure;
      }
      throw new RdmaException(Reason.REFUSED, failure.problem(), failure.remedy() + PORT_MAPPER);
    }
  }

  InetSocketAddress localAddress() throws IOException {
    return (InetSocketAddress) channel.getLocalAddress();
  }

  InetSocketAddress remoteAddress() throws IOException {
    return (InetSocketAddress) channel.getRemoteAddress();
  }

  /** Returns whether the peer's first byte has come. */
  boolean hasFirstByte() throws IOException {
    if (firstByte < 0) {
      int count = channel.read(setup.limit(tls == null ? MpaFrame.HEADER : 1));
      if (count < 0) {
        throw new EOFException();
      }
      firstByte = count == 0 ? -1 : setup.get(0) & 0xff;
      if (tls != null && peerSpeaksTls()) {
        tls.unread(setup.flip());
        setup.clear();
      }
    }
    return firstByte >= 0;
  }

  boolean peerSpeaksTls() {
    return firstByte == TLS_HANDSHAKE || firstByte == TLS_ALERT;
  }

  /** Puts TLS under all that follows: as a client if a server is given. */
  void startTls(Tls options, @Nullable InetSocketAddress server) throws SSLException {
    tls =
        server == null
            ? TlsStream.ofServer(channel, options)
            : TlsStream.ofClient(channel, options, server);
  }

  /** Takes TLS off again, to exchange a {@link Refusal} with a peer that has none. */
  void dropTls() {
    tls = null;
  }

  /**
   * Takes any TLS handshake further, and returns whether it is over. If not, the handler runs when
   * it can go on.
   */
  boolean handshake() throws IOException {
    if (tls == null) {
      return true;
    }
    boolean over = tls.handshake(peerSpeaksTls(), () -> ((Runnable) key.attachment()).run());
    watch(over ? SelectionKey.OP_READ : tls.handshakeEvents());
    return over;
  }

  @Nullable SSLSession tlsSession() {
    return tls == null ? null : tls.session();
  }

  /** Returns whether there are bytes to read that no event will announce. */
  boolean hasInput() {
    return tls != null && tls.hasInput();
  }

  /** Returns whether bytes that a write took still wait for room in the socket. */
  boolean hasOutput() {
    return tls != null && tls.hasOutput();
  }

  void flush() throws IOException {
    if (tls != null) {
      tls.flush();
    }
  }

  /** Reads towards MPA's request or reply, and no byte beyond. Returns null until it is whole. */
  @Nullable MpaFrame readSetup(boolean isReply) throws IOException {
    for (int length; (length = MpaFrame.length(setup, isReply)) > setup.position(); ) {
      int count = read(setup.limit(length));
      if (count < 0) {
        throw new EOFException();
      } else if (count == 0) {
        return null;
      }
    }
    return MpaFrame.parse(setup, isReply);
  }

  /** Returns whether any of MPA's request or reply has been read. */
  boolean hasSetupBytes() {
    return setup.position() > 0;
  }

  /** Writes the first bytes, which fit any socket's buffer. */
  void writeSetup(MpaFrame frame) throws IOException {
    ByteBuffer bytes = frame.toBytes();
    write(bytes);
    if (bytes.hasRemaining()) {
      throw new IOException("The socket has no room for MPA's setup");
    }
  }

  /** Has TCP look for the peer while the stream is idle, where the system lets that be timed. */
  void keepAlive(Duration timeout) {
    int seconds = Math.clamp(timeout.toSeconds() / (KEEPALIVE_PROBES + 1), 1, LONGEST_KEEPALIVE_S);
    try {
      channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
      channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, seconds);
      channel.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, seconds);
      channel.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, KEEPALIVE_PROBES);
    } catch (IOException | UnsupportedOperationException e) {
      // The system's own times apply, and a broken socket shows at the next read.
    }
  }

  /** Sets the DSCP of what is sent from now on. The ECN bits are TCP's own. */
  void setTrafficClass(int trafficClass) {
    try {
      if ((trafficClass & DSCP_BITS) != 0) {
        channel.setOption(StandardSocketOptions.IP_TOS, trafficClass & DSCP_BITS);
      }
    } catch (IOException e) {
      Log.warning("The system does not let a TCP socket have the traffic class " + trafficClass, e);
    }
  }

  /** Sets what the event loop runs when a watched event happens. */
  void onReady(Runnable handler) {
    key.attach(handler);
  }

  /** Sets the events to watch for, as {@link SelectionKey}'s bits. Does nothing once closed. */
  void watch(int events) {
    try {
      sockets.watch(key, events);
    } catch (CancelledKeyException closed) {
      // Another thread has ended the connection.
    }
  }

  boolean join(SelectorSleeper sleeper, int events) {
    return sleeper.join(registration, channel, events);
  }

  /** Ends the stream, or returns false if there is no room for that yet. */
  boolean shutdownOutput() throws IOException {
    if (tls != null && !tls.shutdownOutput()) {
      return false;
    }
    channel.shutdownOutput();
    return true;
  }

  /** Reads and drops what has arrived, without decrypting it. */
  int discard(ByteBuffer waste) throws IOException {
    return channel.read(waste);
  }

  void close() {
    sockets.close(channel);
  }

  /** Resets the connection, so that the same pair of ports can connect again at once. */
  void abort() {
    try {
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    } catch (IOException _) {
      // Some systems take no option once the peer has reset the connection, which is as good.
    }
    sockets.closeNow(channel);
  }

  @Override
  public @Nullable VectorStream vectors() {
    if (lists < LISTS_BEFORE_VECTORS && ++lists == LISTS_BEFORE_VECTORS && tls == null) {
      Workers.shared().execute(this::openVectors);
    }
    return vectors;
  }

  @Override
  public int read(ByteBuffer buffer) throws IOException {
    return tls == null ? channel.read(buffer) : tls.read(buffer);
  }

  @Override
  public long read(ByteBuffer[] buffers, int count) throws IOException {
    return tls == null ? channel.read(buffers, 0, count) : tls.read(buffers, count);
  }

  @Override
  public int write(ByteBuffer buffer) throws IOException {
    return tls == null ? channel.write(buffer) : tls.write(buffer);
  }

  @Override
  public long write(ByteBuffer[] buffers, int count) throws IOException {
    return tls == null ? channel.write(buffers, 0, count) : tls.write(buffers, count);
  }

  private void openVectors() {
    try {
      vectors = LinuxVectors.open(channel);
    } catch (IOException | NoClassDefFoundError e) {
      Log.debug("An iwarp connection keeps to the JDK's gathering calls, which allocate", e);
    }
  }
}
