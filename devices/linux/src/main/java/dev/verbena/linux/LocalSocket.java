package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;

/**
 * Non-blocking Unix sockets that keep message boundaries and can carry a descriptor. Their names
 * are abstract, so none outlives its process. Calls that return a number give a negated error
 * number on failure.
 */
public final class LocalSocket {
  private static final int AF_UNIX = 1;
  private static final int SOCK_SEQPACKET = 5;
  private static final int FLAGS = Descriptors.CLOEXEC | Descriptors.NONBLOCK;
  private static final int SOL_SOCKET = 1;
  private static final int SO_PEERCRED = 17;
  private static final int MSG_NOSIGNAL = 0x4000;
  private static final MemorySegment ZERO_BYTE = Arena.global().allocate(1);

  private LocalSocket() {}

  /** Returns a new socket. */
  public static int open() {
    long fd = Syscall.SOCKET.call(AF_UNIX, SOCK_SEQPACKET | FLAGS, 0);
    return (int) Errno.check(fd, "make a Unix socket");
  }

  public static int bind(int fd, String name) {
    return withAddress(Syscall.BIND, fd, name);
  }

  public static void listen(int fd, int backlog) {
    Errno.check(Syscall.LISTEN.call(fd, backlog, 0), "listen on a Unix socket");
  }

  /** Connects at once or fails, with {@link Errno#EAGAIN} if the listener's queue is full. */
  public static int connect(int fd, String name) {
    return withAddress(Syscall.CONNECT, fd, name);
  }

  public static int accept(int fd) {
    return (int) Syscall.ACCEPT4.call(fd, 0, 0, FLAGS, 0, 0);
  }

  /** Returns this process's user id. */
  public static long user() {
    return Syscall.GETEUID.call(0, 0, 0);
  }

  /** Returns the user id of the process at the other end, as the kernel knows it. */
  public static long peerUser(int fd) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment credentials = arena.allocate(JAVA_INT, 3);
      MemorySegment length = arena.allocateFrom(JAVA_INT, (int) credentials.byteSize());
      long result =
          Syscall.GETSOCKOPT.call(
              fd, SOL_SOCKET, SO_PEERCRED, credentials.address(), length.address(), 0);
      return result < 0 ? result : Integer.toUnsignedLong(credentials.getAtIndex(JAVA_INT, 1));
    }
  }

  /** Sends one zero byte if there is room, without allocating. */
  public static void nudge(int fd) {
    Syscall.SENDTO.attempt(fd, ZERO_BYTE.address(), 1, MSG_NOSIGNAL);
  }

  private static int withAddress(Syscall call, int fd, String name) {
    byte[] bytes = name.getBytes(StandardCharsets.US_ASCII);
    try (Arena arena = Arena.ofConfined()) {
      // The family, the zero byte that makes the name abstract, and the name.
      MemorySegment address = arena.allocate(3L + bytes.length, 2);
      address.set(JAVA_SHORT, 0, (short) AF_UNIX);
      MemorySegment.copy(bytes, 0, address, JAVA_BYTE, 3, bytes.length);
      return (int) call.call(fd, address.address(), address.byteSize());
    }
  }
}
