package dev.verbena.linux;

import java.lang.invoke.VarHandle;

/**
 * The heavy half of an asymmetric fence: it makes every running thread pass a full memory fence, so
 * that a hot path needs only program order where a rare path pays some microseconds. See
 * membarrier(2).
 */
public final class Membarrier {
  private static final int GLOBAL_EXPEDITED = 1 << 1;
  private static final int REGISTER_GLOBAL_EXPEDITED = 1 << 2;
  private static final int PRIVATE_EXPEDITED = 1 << 3;
  private static final int REGISTER_PRIVATE_EXPEDITED = 1 << 4;

  private static final boolean AVAILABLE =
      run(REGISTER_PRIVATE_EXPEDITED) && run(REGISTER_GLOBAL_EXPEDITED);

  private Membarrier() {}

  /** Returns whether the kernel and its filters allow it, and this process takes part. */
  public static boolean isAvailable() {
    return AVAILABLE;
  }

  /** Fences the threads of this process. */
  public static void thisProcess() {
    insist(PRIVATE_EXPEDITED);
  }

  /** Fences the threads of every process for which it {@linkplain #isAvailable is available}. */
  public static void allProcesses() {
    insist(GLOBAL_EXPEDITED);
  }

  private static void insist(int command) {
    VarHandle.fullFence();
    if (!run(command)) {
      Errno.check(
          Syscall.MEMBARRIER.retrying(command, 0, 0, 0), "fence other threads with membarrier");
    }
    VarHandle.fullFence();
  }

  private static boolean run(int command) {
    return Syscall.MEMBARRIER.attempt(command, 0, 0, 0);
  }
}
