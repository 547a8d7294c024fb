package dev.verbena.iwarp;

import dev.verbena.iwarp.engine.VectorStream;
import dev.verbena.linux.Errno;
import dev.verbena.linux.IoVector;
import dev.verbena.linux.Platform;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Gathers and scatters on a channel's descriptor with Linux's own calls, because the JDK's allocate
 * for each buffer that views a segment. Only this class needs {@code dev.verbena.linux}.
 *
 * <p>The channel owns the descriptor. It is closed under its connection's lock or after the
 * connection's end, so never during a transfer.
 */
final class LinuxVectors implements VectorStream {
  private final IoVector vector = new IoVector(MOST_RANGES);
  private final SocketChannel channel;
  private final int descriptor;

  private LinuxVectors(SocketChannel channel, int descriptor) {
    this.channel = channel;
    this.descriptor = descriptor;
  }

  /** Returns null where the calls cannot be made. It reads files and links, so it is slow. */
  static @Nullable VectorStream open(SocketChannel channel) throws IOException {
    if (!Platform.isGranted() || hasAgent()) {
      return null;
    }
    int descriptor =
        TcpTable.descriptorOf(
            (InetSocketAddress) channel.getLocalAddress(),
            (InetSocketAddress) channel.getRemoteAddress());
    return descriptor < 0 ? null : new LinuxVectors(channel, descriptor);
  }

  /** The agent must see every byte of a JDK socket, since it may carry some of them itself. */
  private static boolean hasAgent() {
    try {
      Class.forName("dev.verbena.agent.boot.TrackedSocket", false, null);
      return true;
    } catch (ClassNotFoundException _) {
      return false;
    }
  }

  @Override
  public void clear() {
    vector.clear();
  }

  @Override
  public void add(MemorySegment memory, long offset, int length) {
    vector.add(memory, offset, length);
  }

  @Override
  public long read() throws IOException {
    long result = vector.receive(descriptor());
    return result == 0 ? -1 : count(result);
  }

  @Override
  public long write() throws IOException {
    return count(vector.send(descriptor()));
  }

  private int descriptor() throws ClosedChannelException {
    if (!channel.isOpen()) {
      throw new ClosedChannelException();
    }
    return descriptor;
  }

  private static long count(long result) throws IOException {
    if (result < 0 && result != -Errno.EAGAIN && result != -Errno.EINTR) {
      throw new IOException(Errno.text((int) -result));
    }
    return Math.max(0, result);
  }
}
