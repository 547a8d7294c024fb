package dev.verbena.agent.shm;

import dev.verbena.agent.boot.FastPath;
import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.stat.Totals;
import dev.verbena.linux.MemoryFile;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;

/** One end of a connection's shared memory, which has a ring for each direction. */
public final class ShmPath implements FastPath {
  /** The data starts at a page, whatever the size of pages. */
  private static final int FIRST_DATA = 64 << 10;

  /**
   * It is no multiple of a huge page. So a peer cannot offer a file of those, whose lack would
   * raise SIGBUS.
   */
  public static final long FILE_BYTES = FIRST_DATA + 2L * Ring.DATA_BYTES + 4096;

  private final TrackedSocket socket;
  private final MemorySegment memory;
  private final Inbound inbound;
  private final Outbound outbound;
  private final Reader reader;
  private final Writer writer;
  private final AtomicBoolean ended = new AtomicBoolean();
  private final AtomicBoolean released = new AtomicBoolean();

  /** Maps a file of {@link #FILE_BYTES}. The two ends differ in {@code first}. */
  public ShmPath(TrackedSocket socket, int file, boolean first) {
    this.socket = socket;
    memory = MemoryFile.map(file, FILE_BYTES);
    inbound = new Inbound(ring(first ? 0 : 1), socket);
    outbound = new Outbound(ring(first ? 1 : 0), socket);
    reader = new Reader(inbound, outbound, socket);
    writer = new Writer(outbound, socket);
  }

  private Ring ring(long index) {
    return new Ring(
        memory.address() + index * Ring.CONTROL_BYTES,
        memory.address() + FIRST_DATA + index * Ring.DATA_BYTES);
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
  public void announceTcp() {
    writer.announceFile();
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
      MemoryFile.unmap(memory);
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
