package dev.verbena.soft;

import dev.verbena.runtime.Backoff;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A lock that costs its usual holder two plain stores.
 *
 * <p>An ordinary lock needs an atomic instruction, which waits for every earlier store to land.
 * After a message was written to a cache line that the peer is reading, that wait is longer than
 * the whole post. So a thread that takes the lock many times in a row gets a bias. It then enters
 * by Dekker's protocol with no fence, and a thread that wants the lock from it runs a fence in all
 * threads instead. Without such a fence this is a plain spin lock.
 *
 * <p>It is not reentrant, never allocates to wait, and is for short, non-blocking work.
 */
final class BiasedLock {
  private static final int FIRST_STREAK = 256;
  private static final int LONGEST_STREAK = 1 << 28;
  private static final VarHandle INSIDE = field(Bias.class, "inside", boolean.class);
  private static final VarHandle TAKEN = field(BiasedLock.class, "taken", boolean.class);
  private static final VarHandle WAITERS = field(BiasedLock.class, "waiters", int.class);

  /** One for each thread in turn, so that a former holder's late stores disturb nobody. */
  private static final class Bias {
    final @Nullable Thread thread;
    volatile boolean valid;
    volatile boolean inside;

    Bias(@Nullable Thread thread) {
      this.thread = thread;
    }
  }

  private final @Nullable Runnable fenceAllThreads;
  private volatile Bias bias = new Bias(null);
  private volatile boolean taken;
  private volatile int waiters;

  // Guarded by the lock.
  private boolean heldUnbiased;
  private long lastThread;
  private int streak;
  private int streakNeeded = FIRST_STREAK;

  BiasedLock(@Nullable Runnable fenceAllThreads) {
    this.fenceAllThreads = fenceAllThreads;
  }

  /** Takes the lock for posting or polling. */
  void lock() {
    if (!enterBiased()) {
      lockAndCount();
    }
  }

  /**
   * Takes the lock for a rare or background job, which neither earns a bias nor discourages one.
   */
  void lockAsGuest() {
    if (!enterBiased()) {
      acquire();
      streak = 0;
    }
  }

  void unlock() {
    if (heldUnbiased) {
      heldUnbiased = false;
      TAKEN.setRelease(this, false);
    } else {
      INSIDE.setRelease(bias, false);
    }
  }

  /** Gives up the holder's bias, so that the next thread need not fence to take it. */
  void dropBias() {
    streak = 0;
    if (bias.valid) {
      bias.valid = false;
    }
  }

  /** Returns a hint, stale at once. */
  boolean seemsHeld() {
    return taken || bias.inside;
  }

  private boolean enterBiased() {
    Bias mine = bias;
    if (mine.thread != Thread.currentThread()) {
      return false;
    }
    // Opaque accesses keep program order, which is all that the other side's fence needs.
    INSIDE.setOpaque(mine, true);
    if (mine.valid) {
      return true;
    }
    INSIDE.setRelease(mine, false);
    return false;
  }

  private void lockAndCount() {
    if (acquire()) {
      // Two threads share this lock in earnest. Each theft makes the next bias much rarer.
      streakNeeded = Math.min(LONGEST_STREAK / 4, streakNeeded) * 4;
    }
    Thread thread = Thread.currentThread();
    if (lastThread != thread.threadId()) {
      lastThread = thread.threadId();
      streak = 0;
    } else if (fenceAllThreads != null && ++streak >= streakNeeded) {
      streak = 0;
      if (bias.thread != thread) {
        bias = new Bias(thread);
      }
      bias.valid = true;
    }
  }

  /** Returns whether it took a bias away. */
  private boolean acquire() {
    // Standing behind a waiter stops a spinning poller from starving it.
    if (waiters != 0 || !TAKEN.compareAndSet(this, false, true)) {
      WAITERS.getAndAdd(this, 1);
      int round = 0;
      do {
        round = Backoff.pause(round);
      } while (taken || !TAKEN.compareAndSet(this, false, true));
      WAITERS.getAndAdd(this, -1);
    }
    Bias theirs = bias;
    boolean stolen = theirs.valid;
    if (stolen) {
      theirs.valid = false;
      Objects.requireNonNull(fenceAllThreads).run();
    }
    for (int round = 0; theirs.inside; ) {
      round = Backoff.pause(round);
    }
    heldUnbiased = true;
    return stolen;
  }

  private static VarHandle field(Class<?> type, String name, Class<?> of) {
    try {
      return MethodHandles.lookup().findVarHandle(type, name, of);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }
}
