package dev.verbena.iwarp;

import dev.verbena.core.Tls;
import dev.verbena.iwarp.engine.ByteStream;
import dev.verbena.runtime.Workers;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;

/**
 * TLS 1.3 over a socket that never blocks. Its buffers can hold bytes that no event on the socket
 * announces: see {@link #hasInput} and {@link #hasOutput}. One thread at a time uses it.
 */
final class TlsStream implements ByteStream {
  private static final ByteBuffer[] NOTHING = {ByteBuffer.allocate(0)};

  /** A stream that moves much data reads and writes this many records with one system call. */
  private static final int MOST_RECORDS = 8;

  private final SocketChannel channel;
  private final SSLEngine engine;
  private final int recordSize;
  private final ByteBuffer[] one = new ByteBuffer[1];

  // Each holds its waiting bytes between its position and its limit.
  private ByteBuffer received;
  private ByteBuffer toSend;
  private final ByteBuffer plain;
  private boolean needsMore = true;
  private boolean ended;
  private volatile boolean computing;

  private TlsStream(SocketChannel channel, SSLEngine engine, SSLParameters parameters)
      throws SSLException {
    this.channel = channel;
    this.engine = engine;
    parameters.setProtocols(new String[] {"TLSv1.3"});
    engine.setSSLParameters(parameters);
    recordSize = engine.getSession().getPacketBufferSize();
    received = ByteBuffer.allocate(recordSize).flip();
    toSend = ByteBuffer.allocate(recordSize).flip();
    plain = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize()).flip();
    engine.beginHandshake();
  }

  static TlsStream ofClient(SocketChannel channel, Tls tls, InetSocketAddress server)
      throws SSLException {
    SSLEngine engine =
        tls.context()
            .createSSLEngine(tls.serverName().orElse(server.getHostString()), server.getPort());
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    return new TlsStream(channel, engine, parameters);
  }

  static TlsStream ofServer(SocketChannel channel, Tls tls) throws SSLException {
    SSLEngine engine = tls.context().createSSLEngine();
    engine.setUseClientMode(false);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setNeedClientAuth(tls.requiresClientCertificate());
    return new TlsStream(channel, engine, parameters);
  }

  SSLSession session() {
    return engine.getSession();
  }

  /** Takes bytes that were read from the socket before it was known to carry TLS. */
  void unread(ByteBuffer bytes) {
    received.compact().put(bytes).flip();
    needsMore = false;
  }

  /**
   * Takes the handshake as far as it can, and returns whether it is over. Signatures and
   * certificates are checked on a worker, so that one handshake holds up no other.
   *
   * @param mayRead whether the peer's first byte has been seen
   * @param resume runs when the worker is done
   */
  boolean handshake(boolean mayRead, Runnable resume) throws IOException {
    while (!computing) {
      switch (engine.getHandshakeStatus()) {
        case NEED_TASK -> {
          computing = true;
          Workers.shared().execute(() -> compute(resume));
        }
        case NEED_WRAP -> {
          if (!flush()) {
            return false;
          }
          wrap(NOTHING, 1);
        }
        case NEED_UNWRAP, NEED_UNWRAP_AGAIN -> {
          if (!flush() || !mayRead || !(unwrap() || fill())) {
            if (ended) {
              throw new EOFException();
            }
            return false;
          }
        }
        case FINISHED, NOT_HANDSHAKING -> {
          return flush();
        }
      }
    }
    return false;
  }

  /** Returns the events on the socket that the handshake waits for. */
  int handshakeEvents() {
    return computing ? 0 : hasOutput() ? SelectionKey.OP_WRITE : SelectionKey.OP_READ;
  }

  /** Returns whether a read would make progress with nothing more from the socket. */
  boolean hasInput() {
    return plain.hasRemaining() || ended || !needsMore;
  }

  /** Returns whether {@link #flush} is due. */
  boolean hasOutput() {
    return toSend.hasRemaining();
  }

  /** Writes what was encrypted, and returns whether all of it has left. */
  boolean flush() throws IOException {
    if (toSend.hasRemaining()) {
      channel.write(toSend);
    }
    return !toSend.hasRemaining();
  }

  /** Sends the alert of a failed handshake, or else close_notify. Returns whether it has left. */
  boolean shutdownOutput() throws IOException {
    engine.closeOutbound();
    while (flush() && !engine.isOutboundDone() && wrap(NOTHING, 1).bytesProduced() > 0) {
      // A failure can leave more than one record to send.
    }
    return flush();
  }

  @Override
  public int read(ByteBuffer buffer) throws IOException {
    one[0] = buffer;
    return (int) read(one, 1);
  }

  @Override
  public long read(ByteBuffer[] buffers, int count) throws IOException {
    long total = 0;
    boolean filled = false;
    for (int i = 0; i < count; ) {
      ByteBuffer target = buffers[i];
      if (!target.hasRemaining()) {
        i++;
      } else if (plain.hasRemaining()) {
        int part = Math.min(plain.remaining(), target.remaining());
        target
            .put(target.position(), plain, plain.position(), part)
            .position(target.position() + part);
        plain.position(plain.position() + part);
        total += part;
      } else if (!unwrap()) {
        if (filled || !fill()) {
          break;
        }
        filled = true;
      }
    }
    return total == 0 && ended ? -1 : total;
  }

  @Override
  public int write(ByteBuffer buffer) throws IOException {
    one[0] = buffer;
    return (int) write(one, 1);
  }

  @Override
  public long write(ByteBuffer[] buffers, int count) throws IOException {
    long left = 0;
    for (int i = 0; i < count; i++) {
      left += buffers[i].remaining();
    }
    long offered = left;
    while (flush() && left > 0) {
      if (left > recordSize && toSend.capacity() == recordSize) {
        toSend = ByteBuffer.allocate(MOST_RECORDS * recordSize).flip();
      }
      toSend.clear().flip();
      while (left > 0 && toSend.capacity() - toSend.limit() >= recordSize) {
        SSLEngineResult result = wrap(buffers, count);
        if (result.getStatus() != SSLEngineResult.Status.OK) {
          throw new SSLException("TLS has been closed");
        }
        left -= result.bytesConsumed();
      }
    }
    return offered - left;
  }

  private SSLEngineResult wrap(ByteBuffer[] sources, int count) throws SSLException {
    int start = toSend.hasRemaining() ? toSend.position() : 0;
    int end = toSend.hasRemaining() ? toSend.limit() : 0;
    toSend.clear().position(end);
    try {
      return engine.wrap(sources, 0, count, toSend);
    } finally {
      toSend.flip().position(start);
    }
  }

  /** Decrypts one record, or returns false if none is whole. */
  private boolean unwrap() throws SSLException {
    if (needsMore || ended) {
      return false;
    }
    try {
      SSLEngineResult.Status status = engine.unwrap(received, plain.clear()).getStatus();
      needsMore = status == SSLEngineResult.Status.BUFFER_UNDERFLOW || !received.hasRemaining();
      ended = status == SSLEngineResult.Status.CLOSED;
      if (status == SSLEngineResult.Status.BUFFER_OVERFLOW) {
        throw new SSLException("A TLS record is longer than the standard allows");
      }
      return status == SSLEngineResult.Status.OK;
    } finally {
      plain.flip();
    }
  }

  private boolean fill() throws IOException {
    if (ended) {
      return false;
    }
    boolean wasFull = received.limit() == recordSize && received.capacity() == recordSize;
    received =
        wasFull ? ByteBuffer.allocate(MOST_RECORDS * recordSize).put(received) : received.compact();
    try {
      int count = channel.read(received);
      ended = count < 0;
      needsMore = count <= 0;
      return count > 0;
    } finally {
      received.flip();
    }
  }

  private void compute(Runnable resume) {
    for (Runnable task; (task = engine.getDelegatedTask()) != null; ) {
      task.run();
    }
    computing = false;
    resume.run();
  }
}
