package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Calls on any file descriptor. */
public final class Descriptors {
  static final int CLOEXEC = 0x80000;
  static final int NONBLOCK = 0x800;

  private static final short POLLIN = 1;
  private static final int F_GETFL = 3;
  private static final int F_SETFL = 4;
  private static final int F_DUPFD_CLOEXEC = 1030;

  private Descriptors() {}

  /** Closes a descriptor. Linux frees it whatever the result, so there is none. */
  public static void close(int fd) {
    Syscall.CLOSE.attempt(fd, 0, 0, 0);
  }

  /** Returns another descriptor of the same file, or a negative number. */
  public static int duplicate(int fd) {
    return (int) Syscall.FCNTL.plain(fd, F_DUPFD_CLOEXEC, 0, 0, 0);
  }

  /** Returns whether this process cannot open two more descriptors now. It takes any open one. */
  public static boolean isAtLimit(int fd) {
    int first = duplicate(fd);
    if (first < 0) {
      return true;
    }
    int second = duplicate(fd);
    close(first);
    if (second >= 0) {
      close(second);
    }
    return second < 0;
  }

  /** Waits for input, an error or a hang-up, for less than a second. It may return early. */
  public static void awaitInput(int fd, long timeoutNs) {
    try (Arena arena = Arena.ofConfined()) {
      // A struct timespec, and a struct pollfd.
      MemorySegment arguments = arena.allocate(24, Long.BYTES);
      arguments.set(JAVA_LONG, 8, timeoutNs);
      arguments.set(JAVA_INT, 16, fd);
      arguments.set(JAVA_SHORT, 20, POLLIN);
      Syscall.PPOLL.attempt(arguments.address() + 16, 1, arguments.address(), 0);
    }
  }

  public static void setNonBlocking(int fd) {
    long flags = Errno.check(Syscall.FCNTL.call(fd, F_GETFL, 0), "read a descriptor's flags");
    Errno.check(Syscall.FCNTL.call(fd, F_SETFL, flags | NONBLOCK), "set a descriptor's flags");
  }
}
