package dev.verbena.sdp.stream;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import dev.verbena.core.Connection;
import dev.verbena.core.RdmaException;
import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Timer;
import dev.verbena.sdp.protocol.Protocol;
import dev.verbena.sdp.protocol.Sender;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;

/** A connected stream with TCP's behaviour and the JDK's exceptions. Any thread may call it. */
public final class SdpStream {
  private static final int MOST_POLLS_FOR_AVAILABLE = 160;

  private static final long OFFER_PATIENCE_NS = 4_000_000;

  private final Session session;
  private final Timer staleOffer;
  private final Protocol protocol;
  private final Sender sender;
  private final ZeroCopy zeroCopy;
  private final ReentrantLock writing = new ReentrantLock();
  private final InetSocketAddress local;
  private final InetSocketAddress remote;

  // What the peer was offering when the holder of Session.reading last looked.
  private int offered;

  // Programs use the same arrays again and again. Each is guarded by its direction's lock.
  private ByteBuffer lastTarget = ByteBuffer.allocate(0);
  private ByteBuffer lastSource = ByteBuffer.allocate(0);

  SdpStream(Session session, InetSocketAddress local, InetSocketAddress remote) {
    this.session = session;
    this.local = local;
    this.remote = remote;
    protocol = session.protocol;
    sender = session.sender;
    zeroCopy = new ZeroCopy(session);
    staleOffer = new Timer(EventLoop.shared(), session::declineIfUnread);
    session.start();
    Closer.opened(session, this);
  }

  Connection connection() {
    return session.link.connection;
  }

  /** Returns this end's address. */
  public InetSocketAddress local() {
    return local;
  }

  /** Returns the peer's address. */
  public InetSocketAddress remote() {
    return remote;
  }

  /** Makes an interrupt end the reads and writes of platform threads too, as a channel needs. */
  public void makeInterruptible() {
    session.ofChannel = true;
  }

  /** Returns what a selector watches. */
  public Pollable events() {
    return session;
  }

  /** Reads without waiting. Returns how much, or -1 at the end of the stream. */
  public int tryRead(ByteBuffer target) throws SocketException {
    if (protocol.available() == 0) {
      session.pump();
    }
    return take(target, false);
  }

  /** Reads at least a byte into a buffer that has room. Returns -1 at the end of the stream. */
  public int read(ByteBuffer target, long timeoutNs) throws IOException {
    long leftNs = ReadLocks.lock(session.reading, timeoutNs);
    try {
      return readLocked(target, leftNs);
    } finally {
      stopReading();
    }
  }

  /** Reads into an array, as {@code InputStream} does. */
  @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
  public int read(byte[] bytes, int offset, int length, long timeoutNs) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (length == 0) {
      return 0;
    }
    long leftNs = ReadLocks.lock(session.reading, timeoutNs);
    try {
      lastTarget = lastTarget.array() == bytes ? lastTarget : ByteBuffer.wrap(bytes);
      return readLocked(lastTarget.limit(offset + length).position(offset), leftNs);
    } finally {
      stopReading();
    }
  }

  /** Writes from an array, as {@code OutputStream} does. */
  @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    writing.lock();
    try {
      lastSource = lastSource.array() == bytes ? lastSource : ByteBuffer.wrap(bytes);
      write(lastSource.limit(offset + length).position(offset), false);
    } finally {
      writing.unlock();
    }
  }

  /** Returns how much can be read without waiting. */
  public int available() throws SocketException {
    session.enter();
    try {
      checkOpen();
      int polls = 0;
      while (polls < MOST_POLLS_FOR_AVAILABLE && session.pump()) {
        polls++;
      }
      return protocol.available();
    } finally {
      session.leave();
    }
  }

  /**
   * Writes as much as there is room for, and returns how much.
   *
   * @param more whether another write follows at once, so that this one need not leave yet
   */
  public int tryWrite(ByteBuffer source, boolean more) throws SocketException {
    int count = session.exitWaits && !session.ended ? 0 : copyIn(source, more);
    if (session.exiting) {
      Closer.deliverInExit(session);
    }
    return count;
  }

  private int copyIn(ByteBuffer source, boolean more) throws SocketException {
    session.enter();
    try {
      checkWritable();
      int ringSize = sender.ringWanted(source.remaining());
      if (ringSize > 0) {
        changeRing(ringSize);
      }
      int count = sender.write(source);
      if (!more || source.hasRemaining()) {
        session.flush();
        if (sender.isHeldBack() || source.hasRemaining()) {
          session.pump();
          count += session.ended ? 0 : sender.write(source);
          session.flush();
        }
      }
      return count;
    } catch (IllegalStateException e) {
      throw deviceClosed(e);
    } finally {
      session.leave();
    }
  }

  /** Leaves the session's lock meanwhile. Its callers let one thread write at a time. */
  private void changeRing(int size) throws SocketException {
    int block = sender.spareBlock();
    session.leave();
    try {
      session.allocate(block, size);
    } finally {
      session.enter();
    }
    checkWritable();
  }

  /** Writes all that remains, waiting for room. {@code more} is as in {@link #tryWrite}. */
  public void write(ByteBuffer source, boolean more) throws IOException {
    writing.lock();
    try {
      zeroCopy.offer(source);
      while (source.hasRemaining()) {
        if (tryWrite(source, more) == 0) {
          session.await(OP_WRITE, Pollable.FOREVER);
        }
      }
    } finally {
      writing.unlock();
    }
  }

  /** Makes reads return the end of the stream, and drops what arrives. */
  public void shutdownInput() {
    session.enter();
    try {
      session.inputShut = true;
      session.change(
          () -> {
            protocol.discardInput();
            session.decline();
          });
    } finally {
      session.leave();
    }
  }

  /** Ends the stream to the peer, after what was written. */
  public void shutdownOutput() {
    session.change(
        () -> {
          session.outputShut = true;
          sender.shutDown();
        });
  }

  /**
   * Closes the stream. What was written goes on leaving afterwards.
   *
   * @param lingerSeconds how long to wait for that; 0 resets the connection, and -1 does not wait
   */
  public void close(int lingerSeconds) {
    Closer.close(session, lingerSeconds);
  }

  private int readLocked(ByteBuffer target, long timeoutNs) throws IOException {
    while (session.await(OP_READ | Session.OFFERED, timeoutNs)) {
      int count = take(target, true);
      if (count >= 0 && offered > 0 && target.hasRemaining()) {
        count += zeroCopy.fetch(target, offered, count > 0);
      }
      if (count != 0) {
        return count;
      }
    }
    throw new SocketTimeoutException("Read timed out");
  }

  /** An offer that this read has left is for the next, if that comes soon. */
  private void stopReading() {
    session.reading.unlock();
    if (protocol.offered() > 0) {
      staleOffer.fireWithin(OFFER_PATIENCE_NS);
    }
  }

  private int take(ByteBuffer target, boolean blocking) throws SocketException {
    session.enter();
    try {
      checkOpen();

      int count = session.inputShut ? 0 : protocol.read(target);
      if (blocking) {
        offered = protocol.offered();
      } else if (protocol.offered() > 0) {
        session.decline();
      }
      if (count > 0) {
        session.flush();
        return count;
      } else if (session.inputShut || protocol.peerClosed() || session.endedByExit()) {
        return -1;
      } else if (session.ended) {
        throw session.failure("Connection reset");
      }
      return 0;
    } catch (RdmaException | IllegalStateException e) {
      throw deviceClosed(e);
    } finally {
      session.leave();
    }
  }

  private void checkOpen() throws SocketException {
    if (session.closed) {
      throw new SocketException("Socket closed");
    }
  }

  private void checkWritable() throws SocketException {
    checkOpen();
    if (session.ended || session.outputShut) {
      throw session.failure("Broken pipe");
    }
  }

  private SocketException deviceClosed(RuntimeException e) {
    session.fail(e);
    return session.failure("Connection reset");
  }
}
