package dev.verbena.agent.boot;

import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import org.jspecify.annotations.Nullable;
import sun.net.ConnectionResetException;

/**
 * What runs around the native methods of Netty's epoll transport. A method that runs before one
 * takes its first arguments, and returns a result in its place, or {@link #PASS}. One that runs
 * after takes its result and its first arguments. Failures are negated error numbers.
 */
public final class NettyCalls {
  /** Lets the native method run. */
  public static final long PASS = Long.MIN_VALUE;

  private static final int EAGAIN = 11;
  private static final int EPIPE = 32;
  private static final int ECONNRESET = 104;
  private static final int ETIMEDOUT = 110;
  private static final int PIPE_BUF = 4096;

  private static volatile @Nullable String obstacle;

  private NettyCalls() {}

  /** Keeps Netty's native sockets on TCP from now on. */
  public static void refuse(String reason) {
    obstacle = reason;
  }

  public static @Nullable String obstacle() {
    return obstacle;
  }

  public static long afterSocket(long fd) {
    if (fd >= 0) {
      track((int) fd);
    }
    return fd;
  }

  public static long afterAccept(long fd, int listener) {
    if (fd >= 0 && TrackedSocket.ALL.get(listener) != null) {
      track((int) fd).connect(true);
    }
    return fd;
  }

  private static TrackedSocket track(int fd) {
    TrackedSocket socket = TrackedSocket.of(TrackedSocket.descriptor(fd));
    socket.blocking = false;
    socket.ofNetty = true;
    return socket;
  }

  public static long connect(int fd) {
    TrackedSocket socket = TrackedSocket.ALL.get(fd);
    if (socket != null) {
      socket.connect(false);
    }
    return PASS;
  }

  public static long shutdown(int fd, boolean input, boolean output) {
    TrackedSocket socket = TrackedSocket.ALL.get(fd);
    if (socket != null) {
      socket.beforeShutdown(input, output);
    }
    return PASS;
  }

  public static long close(int fd) {
    TrackedSocket socket = TrackedSocket.ALL.get(fd);
    if (socket != null) {
      socket.close();
    }
    Watch.close(fd);
    return PASS;
  }

  public static long isNoDelay(int fd) {
    TrackedSocket socket = TrackedSocket.ALL.get(fd);
    Boolean own = socket == null ? null : socket.ownNoDelay();
    return own == null ? PASS : own ? 1 : 0;
  }

  public static long setNoDelay(int fd, int value) {
    TrackedSocket socket = TrackedSocket.ALL.get(fd);
    return socket != null && socket.keepNoDelay(value != 0) ? 0 : PASS;
  }

  public static long readBuffer(int fd, ByteBuffer buffer, int position, int limit) {
    return readAddress(fd, address(buffer), position, limit);
  }

  @DontInline
  public static long readAddress(int fd, long address, int position, int limit) {
    FastPath path = path(fd);
    try {
      return path == null ? PASS : translate(path.read(address + position, limit - position));
    } catch (IOException e) {
      return -errno(e, ECONNRESET);
    }
  }

  @DontInline
  public static long afterRead(long result, int fd) {
    TrackedSocket socket = TrackedSocket.ALL.get(fd);
    if (socket != null) {
      socket.countRead(result);
    }
    return result;
  }

  public static long writeBuffer(int fd, ByteBuffer buffer, int position, int limit) {
    return writeAddress(fd, address(buffer), position, limit);
  }

  @DontInline
  public static long writeAddress(int fd, long address, int position, int limit) {
    FastPath path = path(fd);
    try {
      return path == null ? PASS : translate(path.write(address + position, limit - position));
    } catch (IOException e) {
      return -errno(e, EPIPE);
    }
  }

  @DontInline
  public static long writeVectors(int fd, long vectors, int count) {
    FastPath path = path(fd);
    try {
      return path == null ? PASS : translate(path.writev(vectors, count));
    } catch (IOException e) {
      return -errno(e, EPIPE);
    }
  }

  /** Comes before {@code sendfile}, and before a write of several {@code ByteBuffer}s. */
  public static long writeToTcp(int fd) {
    TrackedSocket socket = TrackedSocket.ALL.get(fd);
    return socket == null || socket.beforeDirectWrite() ? PASS : -EPIPE;
  }

  @DontInline
  public static long afterWrite(long result, int fd) {
    TrackedSocket socket = TrackedSocket.ALL.get(fd);
    if (socket != null) {
      socket.countWritten(result);
    }
    return result;
  }

  /** From a moved socket it copies to the pipe, as much as a pipe takes whole. */
  @SuppressWarnings("unused") // The offsets are always -1.
  public static long splice(int from, long fromOffset, int to, long toOffset, long length) {
    TrackedSocket socket = TrackedSocket.ALL.get(from);
    if (socket == null) {
      return writeToTcp(to);
    }
    socket.pin("the program splices from it, which is faster on TCP");
    FastPath path = socket.path();
    if (path == null) {
      return PASS;
    }
    FileDescriptor pipe = TrackedSocket.descriptor(to);
    long buffer = Unsafe.getUnsafe().allocateMemory(PIPE_BUF);
    try {
      if (!JdkCalls.get().isWritable(pipe)) {
        return -EAGAIN;
      }
      long count = path.read(buffer, (int) Math.min(length, PIPE_BUF));
      return translate(count > 0 ? JdkCalls.get().write(pipe, buffer, (int) count) : count);
    } catch (IOException e) {
      return -errno(e, ECONNRESET);
    } finally {
      Unsafe.getUnsafe().freeMemory(buffer);
    }
  }

  @SuppressWarnings("unused") // The offset is always -1.
  public static long afterSplice(long result, int from, long fromOffset, int to) {
    return afterWrite(afterRead(result, from), to);
  }

  @DontInline
  public static long afterControl(long result, int epoll, int fd, int events) {
    if (result == 0) {
      Watch.control(epoll, Watch.EPOLL_CTL_MOD, fd, events);
    }
    return result;
  }

  public static long afterRemove(long result, int epoll, int fd) {
    Watch.control(epoll, Watch.EPOLL_CTL_DEL, fd, 0);
    return result;
  }

  public static long epollWait(int epoll, long events, int most, int timeoutMs) throws IOException {
    return await(epoll, events, most, timeoutMs < 0 ? Long.MAX_VALUE : timeoutMs * 1_000_000L);
  }

  public static long epollBusyWait(int epoll, long events, int most) throws IOException {
    return await(epoll, events, most, Long.MAX_VALUE);
  }

  /** Its result has the count in its upper half. The lower says that the timer was not set. */
  @SuppressWarnings("unused") // Only Netty sets its timer.
  public static long epollWaitTimed(
      int epoll, long events, int most, int timer, int seconds, int nanoseconds)
      throws IOException {
    long timeoutNs = seconds < 0 ? Long.MAX_VALUE : seconds * 1_000_000_000L + nanoseconds;
    long found = await(epoll, events, most, timeoutNs);
    return found == PASS ? PASS : found << Integer.SIZE;
  }

  @DontInline
  private static long await(int epoll, long events, int most, long timeoutNs) throws IOException {
    Watch watch = Watch.find(epoll);
    int found = watch == null ? -1 : watch.beforeWait(events, most, timeoutNs);
    return found < 0 ? PASS : found;
  }

  @DontInline
  public static long afterWait(long result, int epoll, long events) {
    Watch watch = Watch.find(epoll);
    return watch == null ? result : watch.afterWait(events, (int) result);
  }

  public static long afterWaitTimed(long result, int epoll, long events) {
    return (afterWait(result >> Integer.SIZE, epoll, events) << Integer.SIZE)
        | (result & 0xffff_ffffL);
  }

  private static @Nullable FastPath path(int fd) {
    TrackedSocket socket = TrackedSocket.ALL.get(fd);
    return socket == null ? null : socket.path();
  }

  private static long address(ByteBuffer direct) {
    return SharedSecrets.getJavaNioAccess().getBufferAddress(direct);
  }

  private static long translate(long result) {
    return result >= 0 ? result : result == JdkCalls.EOF ? 0 : -EAGAIN;
  }

  /** The JDK keeps only the C library's words for an error, which a locale may have changed. */
  private static int errno(IOException failure, int otherwise) {
    if (failure instanceof ConnectionResetException) {
      return ECONNRESET;
    }
    String words = String.valueOf(failure.getMessage());
    return words.contains("reset")
        ? ECONNRESET
        : words.contains("timed out") ? ETIMEDOUT : otherwise;
  }
}
