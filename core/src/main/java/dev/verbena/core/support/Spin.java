package dev.verbena.core.support;

/**
 * How a waiting thread polls before it sleeps. Each place where threads wait has one, which several
 * may use at once: a lost update only moves a yield.
 */
public final class Spin {
  /** Whether to spin at all. With one core, it only delays the peer. */
  public static final boolean PAYS = Runtime.getRuntime().availableProcessors() > 1;

  /** The usual limit: about what it costs to sleep and be woken. */
  public static final long WAKE_UP_NS = PAYS ? 50_000 : 0;

  /** So many that a quick answer is in before the clock is ever read. */
  public static final int POLLS_PER_CLOCK_READ = 32;

  private static final long LONG_YIELD_NS = 1_000_000;
  private static final int SKIPS_AFTER_LONG_YIELD = 256;

  private int yieldsToSkip;

  /** Starts with no memory of earlier yields. */
  public Spin() {}

  /** Pauses before a poll, and returns whether to make it. Rounds count from 1. */
  public boolean again(int round, long startNs, long limitNs) {
    if (round % POLLS_PER_CLOCK_READ != 0) {
      Thread.onSpinWait();
      return limitNs > 0;
    } else if (System.nanoTime() - startNs >= limitNs) {
      return false;
    }
    letOthersRun();
    return true;
  }

  /**
   * With more busy threads than cores, the one that this waits for may need this very core. A
   * thread that never waits would keep it for a whole time slice, so after that the yields stop for
   * a while.
   */
  @SuppressWarnings("ThreadPriorityCheck")
  public void letOthersRun() {
    int skips = yieldsToSkip;
    if (skips > 0) {
      yieldsToSkip = skips - 1;
      return;
    }
    long before = System.nanoTime();
    Thread.yield();
    yieldsToSkip = System.nanoTime() - before > LONG_YIELD_NS ? SKIPS_AFTER_LONG_YIELD : 0;
  }
}
