package dev.verbena.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Error numbers, and failures in words. */
public final class Errno {
  public static final int EPERM = 1;
  public static final int ENOENT = 2;
  public static final int EINTR = 4;
  public static final int EIO = 5;
  public static final int EAGAIN = 11;
  public static final int ENOMEM = 12;
  public static final int EACCES = 13;
  public static final int ENODEV = 19;
  public static final int EINVAL = 22;
  public static final int ENFILE = 23;
  public static final int EMFILE = 24;
  public static final int EFBIG = 27;
  public static final int ENOSPC = 28;
  public static final int EPIPE = 32;
  public static final int EMSGSIZE = 90;
  public static final int EOPNOTSUPP = 95;
  public static final int EADDRINUSE = 98;
  public static final int EADDRNOTAVAIL = 99;
  public static final int ECONNRESET = 104;
  public static final int ENOBUFS = 105;
  public static final int ETIMEDOUT = 110;
  public static final int ECONNREFUSED = 111;

  /** Linked at the first failure. */
  private static final class Texts {
    static final MethodHandle STRERROR =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("strerror"),
                FunctionDescriptor.of(ADDRESS, JAVA_INT));
  }

  private Errno() {}

  /** Returns the C library's words for an error. */
  public static String text(int errno) {
    try {
      return ((MemorySegment) Texts.STRERROR.invokeExact(errno)).reinterpret(256).getString(0);
    } catch (Throwable e) {
      throw Syscall.unexpected(e);
    }
  }

  /**
   * Words a failed call.
   *
   * @param action what could not be done, to follow "Cannot"
   */
  public static RdmaException failure(String action, int errno) {
    String problem = "Cannot " + action + ": " + text(errno);
    return switch (errno) {
      case EMFILE, ENFILE ->
          new RdmaException(
              Reason.LIMIT_EXCEEDED,
              problem,
              "Raise the limit on open files (ulimit -n), or use fewer regions and connections.");
      case ENOMEM, ENOSPC, EFBIG ->
          new RdmaException(
              Reason.LIMIT_EXCEEDED,
              problem,
              "Ask for less memory, or raise ulimit -v, ulimit -f or vm.max_map_count.");
      case EPERM, EACCES ->
          new RdmaException(
              Reason.PERMISSION_DENIED,
              problem,
              "Check this user's rights, and any seccomp or SELinux policy on the process.");
      default -> new RdmaException(Reason.SYSTEM_ERROR, problem, "Run 'verbena doctor'.");
    };
  }

  /** Returns a call's result, or throws if it is a negated error number. */
  public static long check(long result, String action) {
    if (Syscall.failed(result)) {
      throw failure(action, (int) -result);
    }
    return result;
  }
}
