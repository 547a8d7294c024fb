package dev.verbena.agent.boot;

import java.io.FileDescriptor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A socket of the JDK's under strict rules. It turns out to be SDP or TCP as it binds or connects.
 * If it is SDP, this takes its system calls, with the results of {@link JdkCalls}, and the kernel's
 * socket only keeps its options and its bound port.
 */
public abstract class StrictSocket {
  /** Makes them, outside the boot loader. */
  public interface Factory {
    StrictSocket create(TrackedSocket socket);
  }

  /** The SDP sockets of one selector. */
  public interface Selection {
    /** Takes the place of an {@code epoll_wait}. */
    int select(long events, int most, int timeoutMs) throws IOException;

    /** Returns whether a selector may sleep on its epoll instance. {@link #endSleep} follows. */
    boolean prepareSleep();

    void endSleep();
  }

  private static volatile @Nullable Factory factory;

  /** Whether it was made to listen, and whether it is a channel's. Both are set before its use. */
  public boolean listener;

  public boolean ofChannel;

  protected volatile boolean isSdp;

  public static void install(Factory installed) {
    factory = installed;
  }

  /** Finds a socket's state, or starts it. */
  public static StrictSocket of(FileDescriptor fd) {
    TrackedSocket socket = TrackedSocket.of(fd);
    synchronized (socket) {
      if (socket.strict == null) {
        socket.strict = Objects.requireNonNull(factory).create(socket);
      }
      return socket.strict;
    }
  }

  /** Returns null unless it speaks SDP. */
  public static @Nullable StrictSocket sdp(@Nullable TrackedSocket socket) {
    StrictSocket strict = socket == null ? null : socket.strict;
    return strict != null && strict.isSdp ? strict : null;
  }

  /** Returns null unless it speaks SDP. */
  public static @Nullable StrictSocket sdp(FileDescriptor fd) {
    return sdp(TrackedSocket.find(fd));
  }

  // Until it is known what the socket speaks.

  /** Takes note of an option that has been set. */
  public abstract void noteOption(SocketOption<?> name, Object value);

  /** Returns whether it now listens with SDP. If not, the kernel is to bind it. */
  public abstract boolean bind(InetSocketAddress local) throws IOException;

  /** Returns whether it has begun to connect with SDP. If not, the kernel is to connect it. */
  public abstract boolean connect(InetSocketAddress peer) throws IOException;

  /**
   * Sets the events that a selector asks for. Returns whether it speaks SDP. If not, the caller
   * tells the kernel, while it still holds this object's monitor.
   */
  public abstract boolean register(Watch selector, int events);

  // Once it speaks SDP.

  public abstract void listen(int backlog);

  /** Returns whether a listener has a connection for {@link #accept}. */
  public abstract boolean hasArrival() throws IOException;

  /** Gives a new socket the next connection, and returns its peer, or null if there is none. */
  public abstract @Nullable InetSocketAddress accept(StrictSocket into) throws IOException;

  /** Returns whether it is connected by now, or throws why it cannot be. */
  public abstract boolean finishConnect() throws IOException;

  public abstract InetSocketAddress localAddress();

  public abstract long read(long address, int length) throws IOException;

  public abstract long readv(long vectors, int count) throws IOException;

  public abstract long write(long address, int length) throws IOException;

  public abstract long writev(long vectors, int count) throws IOException;

  public abstract int available() throws IOException;

  /** Waits as {@code poll} does. It may return early. */
  public abstract void await(int events, long timeoutNs) throws IOException;

  public abstract void shutdown(boolean input, boolean output);

  /** Ends the calls under way too. It may come twice. */
  public abstract void close();
}
