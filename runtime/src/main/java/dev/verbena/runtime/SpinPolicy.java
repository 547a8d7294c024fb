package dev.verbena.runtime;

/**
 * Decides whether a waiting thread polls before it sleeps, from whether that has paid.
 *
 * <p>A spin is short. Each one that pays earns one that may find nothing, which carries a fast
 * exchange through the times when its peer has lost its core. With none earned, the next 1, 4, 16
 * ... 256 waits after such a miss do without. Until spins have proved to pay they also yield, since
 * the peer may be waiting for this core. Where threads outnumber cores, a wait yields a few times
 * instead; see {@link Contention}. One thread at a time uses an instance:
 *
 * <pre>
 * for (spin.begin(timeoutNs); spin.again(); ) {
 *   if (poll()) {
 *     return spin.paid();
 *   }
 * }
 * </pre>
 */
public final class SpinPolicy {
  /** The usual limit: about what it costs to sleep and be woken. With one core it never pays. */
  public static final long DEFAULT_NS = Contention.CORES > 1 ? 50_000 : 0;

  private static final int POLLS_PER_CLOCK_READ = 8;
  private static final int MOST_SKIPS = 256;
  private static final int MOST_YIELDS = 3;

  /** After so many spins have paid in a row, the next may be longer, and does not yield. */
  private static final int TRUSTED = 16;

  private static final int MOST_CREDIT = 4096;

  private final long limitNs;
  private final HostLoad host;
  private int credit;
  private int streak;
  private int skips;
  private int nextSkips = 1;
  private int yieldSkips;
  private int nextYieldSkips = 1;
  private long lastWait;
  private long lastWaitNs = -Contention.WINDOW_NS;
  private boolean contended;

  // The current wait.
  private boolean spinning;
  private int yieldsLeft;
  private boolean yielded;
  private int polls;
  private long startNs;
  private long timeoutNs;
  private long lastProgressNs;
  private long lastLookNs;
  private boolean progressed;

  public SpinPolicy() {
    this(DEFAULT_NS);
  }

  /** Spins for about {@code limitNs} while that pays; with 0, never. */
  public SpinPolicy(long limitNs) {
    this(limitNs, HostLoad.SHARED);
  }

  SpinPolicy(long limitNs, HostLoad host) {
    this.host = host;
    this.limitNs = Math.min(limitNs, Long.MAX_VALUE / 4);
  }

  /** Returns whether the caller is a virtual thread, and more threads are busy than cores. */
  public static boolean isAmongVirtualThreads() {
    return Thread.currentThread().isVirtual() && Contention.isPresent(EventLoop.nowNs());
  }

  /** Starts a wait that may last {@code timeoutNs}. */
  public void begin(long timeoutNs) {
    begin(timeoutNs, false);
  }

  /**
   * As {@link #begin(long)}. Where each poll is a system call, a spin gains little over a sleep. So
   * on a busy host there is none, and the scheduler favours the thread as one that sleeps.
   */
  public void begin(long timeoutNs, boolean pollsBySystemCall) {
    yielded = false;
    yieldsLeft = 0;
    if (PolledWait.isCrowded() && Thread.currentThread().isVirtual()) {
      spinning = false;
      noteWait();
      return;
    }
    spinning = skips == 0 && limitNs > 0 && timeoutNs > 0 && !contended;
    if (spinning) {
      startNs = EventLoop.nowNs();
      spinning = !pollsBySystemCall || !host.limitsSpins(startNs);
    }
    if (spinning) {
      this.timeoutNs = timeoutNs;
      polls = 0;
      progressed = false;
      lastProgressNs = startNs;
      lastLookNs = startNs;
    } else if (timeoutNs > 0 && (limitNs > 0 || Contention.CORES == 1)) {
      skips = Math.max(0, skips - 1);
      noteWait();
      if (contended) {
        planYields(timeoutNs);
      }
    }
  }

  /** Pauses, and returns whether to poll again. False means that it is time to sleep. */
  public boolean again() {
    if (!spinning) {
      return yieldsLeft > 0 && yieldOnce();
    }
    if (++polls % POLLS_PER_CLOCK_READ == 0) {
      spinning = hasTimeLeft();
    }
    Thread.onSpinWait();
    return spinning;
  }

  /** Ends the spin without a verdict, and returns whether it was under way. */
  public boolean stop() {
    boolean was = spinning || yieldsLeft > 0;
    yieldsLeft = 0;
    spinning = false;
    return was;
  }

  /** Says that a poll did other work, which pays too and starts the limit afresh. */
  public void extend() {
    // A virtual thread must give its carrier back.
    progressed = !yielded && paid() && !Thread.currentThread().isVirtual();
  }

  /** Says that a poll of this spin found the result. Returns true. */
  public boolean paid() {
    if (yielded) {
      nextYieldSkips = 1;
      return true;
    }
    if (streak < TRUSTED) {
      streak++;
    }
    if (credit < MOST_CREDIT) {
      credit++;
    }
    nextSkips = Math.max(1, nextSkips / 2);
    return true;
  }

  private boolean hasTimeLeft() {
    long nowNs = EventLoop.nowNs();
    if (!progressed) {
      host.noteSpinStep(lastLookNs, nowNs);
    }
    lastLookNs = nowNs;
    if (nowNs - startNs >= timeoutNs || Thread.currentThread().isInterrupted()) {
      return false;
    } else if (progressed) {
      progressed = false;
      lastProgressNs = nowNs;
    }
    if (nowNs - lastProgressNs < (streak == TRUSTED ? 3 * limitNs : limitNs)) {
      if (streak < TRUSTED && Contention.yieldToPeer(nowNs)) {
        streak = 0;
      }
      return true;
    }
    noteWait();
    if (credit > 0) {
      // On a busy host, misses in a row mean that the peer is waiting for this very core.
      credit -= host.limitsSpins(nowNs) ? 1 + credit / 4 : 1;
    } else {
      skips = nextSkips;
      nextSkips = Math.min(MOST_SKIPS, 4 * nextSkips);
    }
    streak = 0;
    return false;
  }

  /** Counts a wait that no spin ends, and finds out whether many threads are waiting. */
  private void noteWait() {
    long nowNs = EventLoop.nowNs();
    long wait = Contention.countWait();
    contended =
        wait - lastWait > Contention.CORES
            && nowNs - lastWaitNs < Contention.WINDOW_NS
            && !EventLoop.isLoopThread();
    lastWait = wait;
    lastWaitNs = nowNs;
    if (contended) {
      Contention.note(nowNs);
    }
  }

  private void planYields(long timeoutNs) {
    if (yieldSkips > 0) {
      yieldSkips--;
    } else if (timeoutNs > Contention.WINDOW_NS) {
      yieldsLeft = MOST_YIELDS + 1;
    }
  }

  private boolean yieldOnce() {
    if (--yieldsLeft == 0) {
      yieldSkips = nextYieldSkips - 1;
      nextYieldSkips = Math.min(MOST_SKIPS, 2 * nextYieldSkips);
      return false;
    }
    yielded = Contention.tryYield();
    return yielded;
  }
}
