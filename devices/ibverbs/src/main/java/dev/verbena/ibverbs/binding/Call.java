package dev.verbena.ibverbs.binding;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.linux.Errno;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Locale;

/**
 * The exported C functions. Every argument and result is an integer or a pointer and travels in a
 * register, so one downcall handle serves them all, which keeps start-up short.
 */
public enum Call {
  IBV_GET_DEVICE_LIST,
  IBV_FREE_DEVICE_LIST,
  IBV_OPEN_DEVICE,
  IBV_CLOSE_DEVICE,
  IBV_QUERY_DEVICE,
  IBV_QUERY_PORT,
  IBV_QUERY_GID,
  IBV_GET_ASYNC_EVENT,
  IBV_ACK_ASYNC_EVENT,
  IBV_ALLOC_PD,
  IBV_DEALLOC_PD,
  IBV_REG_MR_IOVA,
  IBV_DEREG_MR,
  IBV_CREATE_COMP_CHANNEL,
  IBV_DESTROY_COMP_CHANNEL,
  IBV_CREATE_CQ,
  IBV_DESTROY_CQ,
  IBV_GET_CQ_EVENT,
  IBV_ACK_CQ_EVENTS,
  IBV_CREATE_SRQ,
  IBV_MODIFY_SRQ,
  IBV_DESTROY_SRQ,
  IBV_CREATE_QP,
  IBV_MODIFY_QP,
  IBV_QUERY_QP,
  IBV_DESTROY_QP,
  IBV_CREATE_AH,
  IBV_DESTROY_AH,
  IBV_ATTACH_MCAST,
  IBV_DETACH_MCAST,
  RDMA_CREATE_EVENT_CHANNEL,
  RDMA_DESTROY_EVENT_CHANNEL,
  RDMA_GET_CM_EVENT,
  RDMA_ACK_CM_EVENT,
  RDMA_CREATE_ID,
  RDMA_DESTROY_ID,
  RDMA_SET_OPTION,
  RDMA_BIND_ADDR,
  RDMA_LISTEN,
  RDMA_RESOLVE_ADDR,
  RDMA_RESOLVE_ROUTE,
  RDMA_INIT_QP_ATTR,
  RDMA_CONNECT,
  RDMA_ACCEPT,
  RDMA_ESTABLISH,
  RDMA_NOTIFY,
  RDMA_REJECT,
  RDMA_DISCONNECT,
  RDMA_JOIN_MULTICAST_EX,
  RDMA_LEAVE_MULTICAST,
  GETPAGESIZE,
  MMAP,
  MADVISE,
  MUNMAP;

  private static final int ARGUMENTS = 6;
  private static final StructLayout STATE = Linker.Option.captureStateLayout();
  private static final long ERRNO =
      STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
  private static final ThreadLocal<MemorySegment> OWN_STATE =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(STATE));
  private static final MethodHandle DOWNCALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Linker.Option.captureCallState("errno"));

  /** Returns the function's name in C. */
  String symbol() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Calls a function that returns a status, and returns 0 or the error number. */
  public int attempt(long... arguments) {
    return errorOf((int) invoke(Libraries.address(this), arguments));
  }

  /**
   * Calls a function that returns a status, and throws if it fails.
   *
   * @param action what could not be done, to follow "Cannot"
   */
  public void insist(String action, long... arguments) {
    int errno = attempt(arguments);
    if (errno != 0) {
      throw CallFailures.of(action, errno);
    }
  }

  /** Calls a function that returns a pointer, and returns that or the negated error number. */
  public long pointer(long... arguments) {
    return pointerOf(invoke(Libraries.address(this), arguments));
  }

  /** Calls a function that returns a pointer, and throws if it fails. */
  public long make(String action, long... arguments) {
    long pointer = pointer(arguments);
    if (pointer < 0) {
      throw CallFailures.of(action, (int) -pointer);
    }
    return pointer;
  }

  /** Returns whether a call returned 0. Allocates only on a thread's first call. */
  public boolean succeeds(long a, long b, long c) {
    return (int) invoke(Libraries.address(this), a, b, c, 0, 0, 0) == 0;
  }

  /** Calls a function that cannot fail, and returns its number. */
  public int number() {
    return (int) invoke(Libraries.address(this));
  }

  /** Calls any function, and returns its result as it is. */
  static long invoke(MemorySegment function, long... arguments) {
    long[] all = Arrays.copyOf(arguments, ARGUMENTS);
    return invoke(function, all[0], all[1], all[2], all[3], all[4], all[5]);
  }

  private static long invoke(
      MemorySegment function, long a, long b, long c, long d, long e, long f) {
    try {
      return (long) DOWNCALL.invokeExact(function, OWN_STATE.get(), a, b, c, d, e, f);
    } catch (Throwable thrown) {
      throw unexpected(thrown);
    }
  }

  /** Reads a status. The libraries return the error number, its negation, or -1 and set errno. */
  static int errorOf(int status) {
    return status == -1 ? lastError() : Math.abs(status);
  }

  /** Reads a pointer. Failure is null, or -1 from mmap. */
  static long pointerOf(long result) {
    return result > 0 ? result : -lastError();
  }

  static AssertionError unexpected(Throwable cause) {
    if (cause instanceof Error error) {
      throw error;
    }
    return new AssertionError("A downcall cannot throw", cause);
  }

  private static int lastError() {
    int errno = OWN_STATE.get().get(JAVA_INT, ERRNO);
    return errno > 0 ? errno : Errno.EINVAL;
  }
}
