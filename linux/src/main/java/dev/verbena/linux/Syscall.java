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

/**
 * System calls by number, through the C library's {@code syscall}. One downcall handle serves them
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
  EPOLL_CTL(233, 21),
  EPOLL_PWAIT(281, 22),
  ACCEPT4(288, 242),
  EVENTFD2(290, 19),
  EPOLL_CREATE1(291, 20),
  RECVMMSG(299, 243),
  SENDMMSG(307, 269),
  MEMFD_CREATE(319, 279),
  MEMBARRIER(324, 283);

  private static final StructLayout STATE = Linker.Option.captureStateLayout();
  private static final long ERRNO =
      STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              Linker.nativeLinker().defaultLookup().findOrThrow("syscall"),
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG,
                  JAVA_LONG),
              Linker.Option.firstVariadicArg(1),
              Linker.Option.captureCallState("errno"));

  /** Where calls whose error nobody reads put it. Threads may overwrite each other's. */
  private static final MemorySegment UNREAD = Arena.global().allocate(STATE);

  private static final ThreadLocal<MemorySegment> OWN =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(STATE));

  private final long number;

  Syscall(int x86, int arm) {
    number = Platform.isArm() ? arm : x86;
  }

  /** Returns the result, or the negated error number. Allocates only on a thread's first call. */
  long call(long a, long b, long c, long d, long e, long f) {
    MemorySegment state = OWN.get();
    long result = invoke(state, a, b, c, d, e, f);
    return result == -1 ? -state.get(JAVA_INT, ERRNO) : result;
  }

  long call(long a, long b, long c) {
    return call(a, b, c, 0, 0, 0);
  }

  /** Returns whether the call worked. Never allocates. */
  boolean attempt(long a, long b, long c, long d) {
    return invoke(UNREAD, a, b, c, d, 0, 0) != -1;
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

  private long invoke(MemorySegment state, long a, long b, long c, long d, long e, long f) {
    try {
      return (long) CALL.invokeExact(state, number, a, b, c, d, e, f);
    } catch (Throwable thrown) {
      throw unexpected(thrown);
    }
  }
}
