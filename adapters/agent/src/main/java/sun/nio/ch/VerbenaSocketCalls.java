package sun.nio.ch;

import dev.verbena.agent.boot.FastPath;
import dev.verbena.agent.boot.TrackedSocket;
import java.io.FileDescriptor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.util.function.BooleanSupplier;
import jdk.internal.vm.annotation.DontInline;
import org.jspecify.annotations.Nullable;

/** What the JDK's socket classes call in place of their own methods of the same names. */
class VerbenaSocketCalls {
  private static final long NS_PER_MS = 1_000_000;

  VerbenaSocketCalls() {}

  static NativeDispatcher nd() {
    return VerbenaDispatcher.INSTANCE;
  }

  static int connect(FileDescriptor fd, InetAddress address, int port) throws IOException {
    TrackedSocket.of(fd).connect(false);
    return Net.connect(fd, address, port);
  }

  static int connect(ProtocolFamily family, FileDescriptor fd, SocketAddress address)
      throws IOException {
    TrackedSocket.of(fd).connect(false);
    return Net.connect(family, fd, address);
  }

  static int accept(FileDescriptor listener, FileDescriptor fd, InetSocketAddress[] peer)
      throws IOException {
    int result = Net.accept(listener, fd, peer);
    if (result > 0) {
      TrackedSocket.of(fd).connect(true);
    }
    return result;
  }

  static void configureBlocking(FileDescriptor fd, boolean blocking) throws IOException {
    IOUtil.configureBlocking(fd, blocking);
    TrackedSocket.of(fd).blocking = blocking;
  }

  @DontInline
  static int available(FileDescriptor fd) throws IOException {
    FastPath path = pathOf(TrackedSocket.find(fd));
    int inKernel = Net.available(fd);
    return path == null ? inKernel : path.available(inKernel);
  }

  static void shutdown(FileDescriptor fd, int how) throws IOException {
    TrackedSocket socket = TrackedSocket.find(fd);
    if (socket != null) {
      socket.beforeShutdown(how != Net.SHUT_WR, how != Net.SHUT_RD);
    }
    Net.shutdown(fd, how);
  }

  static int sendOOB(FileDescriptor fd, byte data) throws IOException {
    TrackedSocket socket = TrackedSocket.find(fd);
    if (socket != null) {
      socket.beforeUrgentData();
    }
    return Net.sendOOB(fd, data);
  }

  /** A file's bytes keep to {@code sendfile}, which copies them once less than memory could. */
  static long transferTo(
      FileDispatcher files,
      FileDescriptor file,
      long position,
      long count,
      FileDescriptor target,
      boolean append) {
    TrackedSocket socket = TrackedSocket.find(target);
    if (socket == null) {
      return files.transferTo(file, position, count, target, append);
    } else if (!socket.beforeDirectWrite()) {
      // The JDK goes on to a plain write, which says what is wrong.
      return IOStatus.UNSUPPORTED_CASE;
    }
    long result = files.transferTo(file, position, count, target, append);
    socket.countWritten(result);
    return result;
  }

  /** A platform thread's sleep. */
  @DontInline
  static int poll(FileDescriptor fd, int events, long timeoutMs) throws IOException {
    FastPath path = events == Net.POLLIN ? pathOf(TrackedSocket.find(fd)) : null;
    if (path == null) {
      return Net.poll(fd, events, timeoutMs);
    } else if (timeoutMs < 0) {
      return path.awaitBriefly(Long.MAX_VALUE) ? events : Net.poll(fd, events, timeoutMs);
    }
    long startNs = System.nanoTime();
    if (path.awaitBriefly(Math.min(timeoutMs, Integer.MAX_VALUE) * NS_PER_MS)) {
      return events;
    }
    return Net.poll(fd, events, Math.max(0, timeoutMs - (System.nanoTime() - startNs) / NS_PER_MS));
  }

  /** A virtual thread's sleep, where a timeout of 0 is none. */
  @DontInline
  static void poll(int fd, int events, long timeoutNs, BooleanSupplier isOpen) throws IOException {
    FastPath path = events == Net.POLLIN ? pathOf(TrackedSocket.ALL.get(fd)) : null;
    if (path == null || !path.awaitBriefly(timeoutNs == 0 ? Long.MAX_VALUE : timeoutNs)) {
      Poller.poll(fd, events, timeoutNs, isOpen);
    }
  }

  /**
   * Makes an asynchronous channel always try a read before it waits for the kernel, which does not
   * know what a fast path holds.
   */
  static boolean isFixedThreadPool(@SuppressWarnings("unused") Port port) {
    return false;
  }

  static void configureAsynchronous(FileDescriptor fd, boolean blocking) throws IOException {
    configureBlocking(fd, blocking);
    TrackedSocket.of(fd).asynchronous = true;
  }

  static void setSocketOption(FileDescriptor fd, SocketOption<?> name, Object value)
      throws IOException {
    setSocketOption(fd, Net.UNSPEC, name, value);
  }

  static void setSocketOption(
      FileDescriptor fd, ProtocolFamily family, SocketOption<?> name, Object value)
      throws IOException {
    TrackedSocket socket = forNoDelay(fd, name);
    if (socket == null || !(value instanceof Boolean noDelay)) {
      Net.setSocketOption(fd, family, name, value);
      return;
    }
    synchronized (socket) {
      if (!socket.keepNoDelay(noDelay)) {
        Net.setSocketOption(fd, family, name, value);
      }
    }
  }

  static Object getSocketOption(FileDescriptor fd, SocketOption<?> name) throws IOException {
    return getSocketOption(fd, Net.UNSPEC, name);
  }

  static Object getSocketOption(FileDescriptor fd, ProtocolFamily family, SocketOption<?> name)
      throws IOException {
    Object inKernel = Net.getSocketOption(fd, family, name);
    TrackedSocket socket = forNoDelay(fd, name);
    Boolean own = socket == null ? null : socket.ownNoDelay();
    return own == null ? inKernel : own;
  }

  private static @Nullable TrackedSocket forNoDelay(FileDescriptor fd, SocketOption<?> name) {
    return name == StandardSocketOptions.TCP_NODELAY ? TrackedSocket.find(fd) : null;
  }

  private static @Nullable FastPath pathOf(@Nullable TrackedSocket socket) {
    return socket == null ? null : socket.path();
  }
}
