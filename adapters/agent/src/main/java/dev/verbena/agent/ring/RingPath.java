package dev.verbena.agent.ring;

import dev.verbena.agent.boot.FastPath;
import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.stat.Totals;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;

/** One end of a moved connection, with a ring for each direction. */
public abstract class RingPath implements FastPath {
  private final TrackedSocket socket;
  private final String device;
  private final Inbound inbound;
  private final Outbound outbound;
  private final Reader reader;
  private final Writer writer;
  private final AtomicBoolean ended = new AtomicBoolean();
  private final AtomicBoolean released = new AtomicBoolean();

  protected RingPath(TrackedSocket socket, String device, Ring in, Ring out) {
    this.socket = socket;
    this.device = device;
    inbound = new Inbound(in, socket);
    outbound = new Outbound(out, socket);
    reader = new Reader(inbound, outbound, socket);
    writer = new Writer(outbound, socket);
  }

  /** Frees the rings, which nothing uses any more. */
  protected abstract void free();

  /** Gives this path to its socket, or releases it if that has closed. */
  public void move() {
    synchronized (socket) {
      if (socket.move(this)) {
        Totals.moved(this);
        return;
      }
    }
    release();
  }

  @Override
  public String device() {
    return device;
  }

  @Override
  public long read(long address, int length) throws IOException {
    return reader.read(reader.target.of(address, length));
  }

  @Override
  public long readv(long vectors, int count) throws IOException {
    return reader.read(reader.target.ofVectors(vectors, count));
  }

  @Override
  public long write(long address, int length) throws IOException {
    return writer.write(writer.source.of(address, length));
  }

  @Override
  public long writev(long vectors, int count) throws IOException {
    return writer.write(writer.source.ofVectors(vectors, count));
  }

  @Override
  public int available(int inKernel) {
    return inKernel + inbound.available(inKernel);
  }

  @Override
  public boolean isReadable() {
    return inbound.next() == Inbound.Next.HERE;
  }

  @Override
  public boolean arm() {
    return inbound.arm();
  }

  @Override
  public boolean awaitBriefly(long timeoutNs) {
    return reader.awaitBriefly(timeoutNs);
  }

  @Override
  public boolean announceTcp() {
    return writer.announceFile();
  }

  @Override
  public void endOutput() {
    outbound.end();
  }

  @Override
  public void end() {
    if (ended.getAndSet(true)) {
      return;
    }
    socket.outputOnTcp = true;
    outbound.end();
    if (inbound.end()) {
      try {
        // So TCP does when a socket closes with bytes unread.
        JdkCalls.get().resetOnClose(socket.fd);
      } catch (IOException _) {
        // The connection has failed, which the peer knows.
      }
    }
  }

  @Override
  public void release() {
    if (!released.getAndSet(true)) {
      inbound.release();
      outbound.release();
      free();
      Totals.released(this);
    }
  }

  /** Gives back the memory of a path that has been idle since the last call. */
  public void sweep() {
    inbound.sweep();
    outbound.sweep();
  }

  @Override
  public long bytesSent() {
    return outbound.bytes();
  }

  @Override
  public long bytesReceived() {
    return inbound.bytes();
  }
}
