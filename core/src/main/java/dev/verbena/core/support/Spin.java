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

  /** A yield that takes longer has let another thread run. */
  private static final long SHORT_YIELD_NS = 3_000;

  private static final long LONG_YIELD_NS = 1_000_000;
  private static final int SKIPS_AFTER_LONG_YIELD = 256;

  private int yieldsToSkip;
  private boolean crowded;

  /** Starts with no memory of earlier yields. */
  public Spin() {}

  /**
   * Pauses before a poll, and returns whether to make it. Where threads take turns at a core, each
   * turn has one poll, and the first few are made however long the others took.
   *
   * @param round counts from 1
   * @param spinNs how long to go on; 0 for not at all
   */
  public boolean again(int round, long startNs, long spinNs, long timeoutNs) {
    if (spinNs == 0 || timeoutNs <= 0) {
      return false;
    } else if (!isTurnOver(round)) {
      Thread.onSpinWait();
      return true;
    }
    long elapsedNs = System.nanoTime() - startNs;
    if (elapsedNs >= timeoutNs || (elapsedNs >= spinNs && round >= POLLS_PER_CLOCK_READ)) {
      return false;
    }
    letOthersRun();
    return true;
  }

  /** Returns whether it is time, after so many polls, to read the clock and let others run. */
  public boolean isTurnOver(long polls) {
    return crowded || polls % POLLS_PER_CLOCK_READ == 0;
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
    long tookNs = System.nanoTime() - before;
    yieldsToSkip = tookNs > LONG_YIELD_NS ? SKIPS_AFTER_LONG_YIELD : 0;
    crowded = tookNs > SHORT_YIELD_NS && tookNs <= LONG_YIELD_NS;
  }
}
