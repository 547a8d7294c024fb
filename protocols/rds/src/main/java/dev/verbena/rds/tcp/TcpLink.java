package dev.verbena.rds.tcp;

import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import dev.verbena.rds.engine.Assembler;
import dev.verbena.rds.engine.ByteRing;
import dev.verbena.rds.engine.Header;
import dev.verbena.rds.engine.Transfer;
import dev.verbena.rds.node.Node;
import dev.verbena.rds.node.Remote;
import dev.verbena.rds.node.Wire;
import dev.verbena.runtime.Quietly;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/**
 * One TCP connection. It is read to its end even after a write has failed, since Linux sends
 * nothing twice that TCP has acknowledged.
 */
final class TcpLink implements Wire {
  private static final int BUFFER = 128 << 10;
  private static final int MOST_READS_AT_ONCE = 256;

  private final Node node;
  private final Remote remote;
  private final SocketChannel channel;
  private final SelectionKey key;
  private final Assembler assembler;
  // A dial that fails needs no buffers.
  private ByteBuffer in = ByteBuffer.allocate(0);
  private ByteBuffer out = in;
  private boolean stalled;
  private boolean mute;

  TcpLink(Node node, Remote remote, SocketChannel channel, Selector selector) throws IOException {
    this.node = node;
    this.remote = remote;
    this.channel = channel;
    assembler = new Assembler(remote.session());
    key = channel.register(selector, 0, this);
  }

  void connect(InetSocketAddress local, InetSocketAddress peer) throws IOException {
    if (channel.bind(local).connect(peer)) {
      finishConnect();
    } else {
      key.interestOps(SelectionKey.OP_CONNECT);
    }
  }

  void connected() {
    in = ByteBuffer.allocateDirect(BUFFER);
    out = ByteBuffer.allocateDirect(BUFFER);
    watch();
    remote.established();
  }

  /** The selector has found it ready. */
  void serve() {
    try {
      if (channel.isConnectionPending()) {
        finishConnect();
      } else if (channel.isOpen()) {
        remote.session().transmit();
        read();
      }
    } catch (IOException e) {
      remote.drop(e);
    }
  }

  /** Takes what has arrived, ahead of a close. */
  void readAll() {
    for (int i = 0; i < MOST_READS_AT_ONCE && channel.isConnected() && read(); i++) {
      remote.heard();
    }
  }

  @Override
  public void tick() {
    if (stalled) {
      read();
    }
  }

  @Override
  public int write(Header header, ByteRing ring, long position, int offset) {
    if (out.remaining() <= Header.BYTES) {
      flush();
    }
    if (mute || out.remaining() <= Header.BYTES) {
      return FULL;
    }
    if (offset == 0) {
      header.write(out, out.position(), 0);
      out.position(out.position() + Header.BYTES);
    }
    int length = Math.min(out.remaining(), header.length() - offset);
    ring.copyTo(position + offset, out, out.position(), length);
    out.position(out.position() + length);
    return length;
  }

  @Override
  public boolean start(Transfer transfer) {
    throw new IllegalStateException("TCP carries no RDMA");
  }

  @Override
  public void fence() {
    throw new IllegalStateException("TCP carries no RDMA");
  }

  @Override
  public void flush() {
    if (out.position() == 0 || mute) {
      return;
    }
    boolean wasFull = out.remaining() <= Header.BYTES;
    try {
      channel.write(out.flip());
      out.compact();
    } catch (IOException _) {
      // Reading meets the same failure, after the last of the data.
      mute = true;
    }
    // A writer that was refused just before this must be asked again, even if all has now left.
    watch(wasFull);
  }

  @Override
  public boolean carriesAcknowledgements() {
    return false;
  }

  @Override
  public boolean drain() {
    return out.position() == 0 || mute;
  }

  @Override
  public void reset() {
    mute = true;
    try {
      channel.shutdownOutput();
      watch();
    } catch (IOException | NotYetConnectedException e) {
      remote.drop(new IOException("it was reset at this end", e));
    }
  }

  @Override
  public void close() {
    Quietly.close(channel);
  }

  private void finishConnect() throws IOException {
    if (!channel.finishConnect()) {
      return;
    }
    if (!remote.leads()) {
      throw new IOException("it has not yet called back");
    }
    connected();
  }

  /** Returns whether there may be more to read. */
  private boolean read() {
    try {
      int count = stalled ? 0 : channel.read(in);
      if (count < 0) {
        throw new EOFException("it was closed");
      }
      if (count > 0) {
        remote.heard();
      }
      stalled = !assembler.stream(in.flip());
      in.compact();
      watch();
      return count > 0;
    } catch (IOException e) {
      remote.drop(e);
    } catch (RdmaException e) {
      remote.drop(e, Status.FLUSHED);
    }
    return false;
  }

  private void watch() {
    watch(remote.session().isBacklogged());
  }

  private void watch(boolean moreToWrite) {
    boolean writes = !mute && (moreToWrite || out.position() > 0);
    int wanted = (stalled ? 0 : SelectionKey.OP_READ) | (writes ? SelectionKey.OP_WRITE : 0);
    if (key.interestOps() != wanted) {
      key.interestOps(wanted);
      if (!node.poller().isRunner()) {
        key.selector().wakeup();
      }
    }
  }
}
