package dev.verbena.ibverbs.binding;

import static dev.verbena.ibverbs.binding.Constants.IBV_MW_TYPE_2;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.ibverbs.binding.Structs.IbvContext;
import dev.verbena.linux.Errno;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * The verbs that are inline functions in C. As those do, these call the provider's own functions,
 * through the table in its context.
 */
public final class ProviderOps {
  private static final FunctionDescriptor THREE_WORDS =
      FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG);

  /**
   * For calls that may enter the kernel and stay there: a software device sends during the post.
   */
  private static final MethodHandle ORDINARY = Linker.nativeLinker().downcallHandle(THREE_WORDS);

  /** For calls that only touch a queue in memory, so that the collector can wait for them. */
  private static final MethodHandle BRIEF =
      StandIn.isActive()
          ? ORDINARY
          : Linker.nativeLinker().downcallHandle(THREE_WORDS, Linker.Option.critical(false));

  private final MemorySegment postSend;
  private final MemorySegment postReceive;
  private final MemorySegment postSharedReceive;
  private final MemorySegment poll;
  private final MemorySegment requestNotification;
  private final MemorySegment allocateWindow;
  private final MemorySegment freeWindow;

  public ProviderOps(long context) {
    postSend = function(context + IbvContext.OPS__POST_SEND);
    postReceive = function(context + IbvContext.OPS__POST_RECV);
    postSharedReceive = function(context + IbvContext.OPS__POST_SRQ_RECV);
    poll = function(context + IbvContext.OPS__POLL_CQ);
    requestNotification = function(context + IbvContext.OPS__REQ_NOTIFY_CQ);
    allocateWindow = function(context + IbvContext.OPS__ALLOC_MW);
    freeWindow = function(context + IbvContext.OPS__DEALLOC_MW);
  }

  public int postSend(long qp, long first, long badOut) {
    return ordinary(postSend, qp, first, badOut);
  }

  public int postReceive(long qp, long first, long badOut) {
    return brief(postReceive, qp, first, badOut);
  }

  public int postSharedReceive(long srq, long first, long badOut) {
    return brief(postSharedReceive, srq, first, badOut);
  }

  /** Returns how many completions it wrote, or a negative number. */
  public int poll(long cq, int max, long completions) {
    return brief(poll, cq, max, completions);
  }

  public int requestNotification(long cq, boolean solicitedOnly) {
    return ordinary(requestNotification, cq, solicitedOnly ? 1 : 0, 0);
  }

  /** Returns a type 2 window, or the negated error number. */
  public long allocateWindow(long pd) {
    return allocateWindow.address() == 0
        ? -Errno.EOPNOTSUPP
        : Call.pointerOf(Call.invoke(allocateWindow, pd, IBV_MW_TYPE_2));
  }

  public int freeWindow(long mw) {
    return Call.errorOf((int) Call.invoke(freeWindow, mw));
  }

  private static MemorySegment function(long slot) {
    return MemorySegment.ofAddress(Memory.getLong(slot));
  }

  private static int ordinary(MemorySegment function, long a, long b, long c) {
    try {
      return (int) ORDINARY.invokeExact(function, a, b, c);
    } catch (Throwable thrown) {
      throw Call.unexpected(thrown);
    }
  }

  private static int brief(MemorySegment function, long a, long b, long c) {
    try {
      return (int) BRIEF.invokeExact(function, a, b, c);
    } catch (Throwable thrown) {
      throw Call.unexpected(thrown);
    }
  }
}
