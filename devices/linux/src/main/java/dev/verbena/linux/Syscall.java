package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.MethodHandle;
import java.util.Collections;
import java.util.stream.Stream;

/**
 * System calls by number, through the C library's {@code syscall}. Two downcall handles serve them
 * all, which keeps start-up short, and no call depends on the C library's version.
 */
enum Syscall {
  READ(0, 63),
  WRITE(1, 64),
  CLOSE(3, 57),
  LSEEK(8, 62),
  MMAP(9, 222),
  MUNMAP(11, 215),
  MADVISE(28, 233),
  SOCKET(41, 198),
  CONNECT(42, 203),
  SENDTO(44, 206),
  SENDMSG(46, 211),
  RECVMSG(47, 212),
  BIND(49, 200),
  LISTEN(50, 201),
  SETSOCKOPT(54, 208),
  GETSOCKOPT(55, 209),
  FCNTL(72, 25),
  FTRUNCATE(77, 46),
  SYSINFO(99, 179),
  GETEUID(107, 175),
  FUTEX(202, 98),
  EPOLL_CTL(233, 21),
  OPENAT(257, 56),
  PPOLL(271, 73),
  EPOLL_PWAIT(281, 22),
  ACCEPT4(288, 242),
  EVENTFD2(290, 19),
  EPOLL_CREATE1(291, 20),
  RECVMMSG(299, 243),
  SENDMMSG(307, 269),
  MEMFD_CREATE(319, 279),
  MEMBARRIER(324, 283),
  FUTEX_WAITV(449, 449);

  private static final StructLayout STATE = Linker.Option.captureStateLayout();
  private static final long ERRNO =
      STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
  private static final FunctionDescriptor SEVEN_WORDS =
      FunctionDescriptor.of(
          JAVA_LONG, Collections.nCopies(7, JAVA_LONG).toArray(MemoryLayout[]::new));
  private static final MethodHandle PLAIN = link(SEVEN_WORDS);

  /**
   * Noting the error number makes the JDK allocate, unless the compiler happens to see through it.
   */
  private static final MethodHandle NOTING =
      link(SEVEN_WORDS, Linker.Option.captureCallState("errno"));

  private static final ThreadLocal<MemorySegment> OWN =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(STATE));

  /** Linked only by those who poll sockets. */
  private static final class LiveErrno {
    static final MethodHandle LOCATION =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("__errno_location"),
                FunctionDescriptor.of(JAVA_LONG),
                Linker.Option.critical(false));
  }

  final long number;

  Syscall(int x86, int arm) {
    number = Platform.isArm() ? arm : x86;
  }

  /** Returns the result, or the negated error number. It may allocate. */
  long call(long a, long b, long c, long d, long e, long f) {
    MemorySegment state = callState();
    try {
      long result = (long) NOTING.invokeExact(state, number, a, b, c, d, e, f);
      return result == -1 ? -errnoOf(state) : result;
    } catch (Throwable thrown) {
      throw unexpected(thrown);
    }
  }

  long call(long a, long b, long c) {
    return call(a, b, c, 0, 0, 0);
  }

  /** Returns whether the call worked. Never allocates. */
  boolean attempt(long a, long b, long c, long d) {
    return plain(a, b, c, d) != -1;
  }

  /** As {@link #call}, but allocates only on failure, when it tries again to learn the error. */
  long retrying(long a, long b, long c, long d) {
    long result = plain(a, b, c, d);
    return result == -1 ? call(a, b, c, d, 0, 0) : result;
  }

  /**
   * As {@link #call}, for one that fails all the time, and never allocates. The error number is
   * only a hint, since a pause of the JVM's can overwrite it.
   */
  long polling(long a, long b, long c, long d) {
    long result = plain(a, b, c, d);
    return result != -1 ? result : -likelyErrno();
  }

  /** Returns this thread's place for what a call notes. */
  static MemorySegment callState() {
    return OWN.get();
  }

  static int errnoOf(MemorySegment state) {
    return state.get(JAVA_INT, ERRNO);
  }

  /** Returns this thread's error number as it is now. */
  static int likelyErrno() {
    try {
      return Math.max(1, AddressSpace.ALL.get(JAVA_INT, (long) LiveErrno.LOCATION.invokeExact()));
    } catch (Throwable thrown) {
      throw unexpected(thrown);
    }
  }

  static boolean failed(long result) {
    return result < 0 && result >= -4095;
  }

  static AssertionError unexpected(Throwable cause) {
    if (cause instanceof Error error) {
      throw error;
    }
    return new AssertionError("A downcall cannot throw", cause);
  }

  static MethodHandle link(FunctionDescriptor descriptor, Linker.Option... options) {
    return Linker.nativeLinker()
        .downcallHandle(
            Linker.nativeLinker().defaultLookup().findOrThrow("syscall"),
            descriptor,
            Stream.concat(Stream.of(Linker.Option.firstVariadicArg(1)), Stream.of(options))
                .toArray(Linker.Option[]::new));
  }

  private long plain(long a, long b, long c, long d) {
    return plain(a, b, c, d, 0);
  }

  /** Returns the result, or -1 for any failure. Never allocates. */
  long plain(long a, long b, long c, long d, long e) {
    try {
      return (long) PLAIN.invokeExact(number, a, b, c, d, e, 0L);
    } catch (Throwable thrown) {
      throw unexpected(thrown);
    }
  }
}
