package dev.verbena.runtime;

/**
 * Whether this process has more busy threads than cores, and whether they should then yield.
 *
 * <p>Among such threads a yield is several times cheaper than a sleep and a wake-up: the answer is
 * there by the thread's next turn. Beside a process that computes, a yield gives the core away for
 * a whole time slice. So yields go on only while the time that they take goes to threads like
 * these.
 *
 * <p>All of its figures are hints, and races between their updates do no harm.
 */
final class Contention {
  static final int CORES = Runtime.getRuntime().availableProcessors();

  /** Waits that are further apart say nothing about the load. */
  static final long WINDOW_NS = 50_000_000;

  /** A yield that takes longer than this for each other thread's turn has gone to a stranger. */
  private static final long TURN_NS = 50_000;

  /** For so long, slow yields are put down to the JIT compiler, which needs the cores more. */
  private static final long WARM_UP_NS = 4_000_000_000L;

  private static final int PAUSE_PER_LOSS = 20;
  private static final long LONGEST_PAUSE_NS = 200_000_000;

  /** A yield that takes longer has let another thread run. */
  private static final long SWITCH_NS = 1_500;

  /** So much may be lost to a spin's yields before those are no longer put down to the compiler. */
  private static final long COMPILER_SHARE_NS = 1_000_000_000;

  private static final int EARLY_PAUSE_PER_LOSS = 3;

  private static long noSpinYieldsUntilNs;
  private static long lostInSpinsNs;
  private static long waits;
  private static long contendedUntilNs;
  private static long contendedForNs;
  private static long noYieldsUntilNs;

  private Contention() {}

  /** Counts a wait that a spin has not ended, and returns how many there have been. */
  static long countWait() {
    return ++waits;
  }

  static void note(long nowNs) {
    if (contendedUntilNs - nowNs < WINDOW_NS / 2) {
      contendedForNs += nowNs + WINDOW_NS - Math.max(nowNs, contendedUntilNs);
      contendedUntilNs = nowNs + WINDOW_NS;
    }
  }

  static boolean isPresent(long nowNs) {
    return nowNs < contendedUntilNs;
  }

  /** Yields in the middle of a spin, where that is cheap. Returns whether another thread ran. */
  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on who runs next.
  static boolean yieldToPeer(long nowNs) {
    if (nowNs < noSpinYieldsUntilNs || Thread.currentThread().isVirtual()) {
      return false;
    }
    Thread.yield();
    long tookNs = EventLoop.nowNs() - nowNs;
    if (tookNs > HostLoad.SLICE_NS) {
      HostLoad.SHARED.noteSpinStep(nowNs, nowNs + tookNs);
      lostInSpinsNs += tookNs;
      long pauseNs =
          lostInSpinsNs < COMPILER_SHARE_NS ? EARLY_PAUSE_PER_LOSS * tookNs : LONGEST_PAUSE_NS;
      noSpinYieldsUntilNs = nowNs + tookNs + Math.min(LONGEST_PAUSE_NS, pauseNs);
    }
    return tookNs > SWITCH_NS;
  }

  /** Yields, unless that has lately given the core to another process. Returns whether it did. */
  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on who runs next.
  static boolean tryYield() {
    if (Thread.currentThread().isVirtual()) {
      Thread.yield();
      return true;
    }
    long startNs = EventLoop.nowNs();
    if (startNs < noYieldsUntilNs) {
      return false;
    }
    long waitsBefore = waits;
    Thread.yield();
    long tookNs = EventLoop.nowNs() - startNs;
    if (tookNs > TURN_NS * (waits - waitsBefore + 1) && contendedForNs > WARM_UP_NS) {
      noYieldsUntilNs = startNs + tookNs + Math.min(LONGEST_PAUSE_NS, PAUSE_PER_LOSS * tookNs);
    }
    return true;
  }
}
