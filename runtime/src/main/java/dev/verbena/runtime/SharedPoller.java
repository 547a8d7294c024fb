package dev.verbena.runtime;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares one {@link WorkSource} between the threads that wait on it and the background, in the
 * leader/followers pattern.
 *
 * <p>The first thread to wait is the leader: it polls the source and sleeps on it, so it is the one
 * that the peer wakes. Later ones follow: they park until they are signalled or the leader leaves.
 * When no thread has come for a {@link Lease}'s time, the background takes over. That is an event
 * loop, or a thread of its own where the source runs users' callbacks.
 */
public final class SharedPoller implements AutoCloseable {
  // Who runs the source.
  private static final int NOBODY = 0;
  private static final int APPLICATION = 1;
  private static final int BACKGROUND = 2;

  /** How long the background keeps the source after a {@link #handOver}. */
  private static final long HAND_OVER_NS = 10_000_000;

  private static final int MOST_TURNS = 4;

  private final WorkSource source;
  private final AtomicInteger role = new AtomicInteger();
  private final AtomicInteger takingTurns = new AtomicInteger();
  private final Signal followers = new Signal();
  private final Background background = new Background();
  private final Lease lease = new ApplicationLease();
  private volatile @Nullable Thread thread;
  private volatile @Nullable Crowd crowd;
  private volatile boolean started;
  private volatile boolean leased;
  private volatile boolean woken;
  private volatile boolean handedOver;
  private volatile long handedOverAtNs;
  private volatile boolean closed;
  private volatile @Nullable Runnable onWork;
  private volatile boolean armed;

  // Written by whoever has the role.
  private @Nullable Thread runner;

  /** Has no background until it is started. */
  public SharedPoller(WorkSource source) {
    this.source = source;
  }

  /** Makes the event loop the background. The source's poll must then never block. */
  public void start() {
    started = true;
    renewLease();
    if (woken) {
      wake();
    }
  }

  /** Makes a thread of its own the background. */
  public void startThread(String name, boolean daemon) {
    Crowd served = new Crowd();
    thread = Threads.start(name, daemon, new OwnThread(served));
    crowd = served;
    started = true;
    wake();
  }

  /** Takes the source for a short step, unless another thread has it. {@link #exit} follows. */
  public boolean tryEnter() {
    return lead();
  }

  public void exit() {
    resign();
  }

  /** Polls the source once, unless another thread is running it. Returns whether it did work. */
  public boolean poll() {
    if (!lead()) {
      return false;
    }
    try {
      if (onWork == null) {
        disarm();
      }
      return pollSource();
    } finally {
      resign();
    }
  }

  /**
   * Waits until a condition holds, running the source meanwhile if no other thread does. The caller
   * must hold no lock that the source's poll takes.
   *
   * @param changed is signalled, by any thread, after each change that may make the condition hold
   * @param timeoutNs may be {@link Poller#FOREVER}
   * @return false if the time ran out
   */
  public boolean await(Signal changed, BooleanSupplier condition, long timeoutNs)
      throws InterruptedException {
    if (condition.getAsBoolean()) {
      return true;
    } else if (isRunner()) {
      throw new IllegalStateException("A completion's handler must not wait for another");
    }
    long startNs = timeoutNs == Poller.FOREVER ? 0 : System.nanoTime();
    Crowd joined = crowdToJoin();
    if (joined != null) {
      if (!handedOver) {
        handOver();
      }
      if (timeoutNs > 3 * Crowd.PARK_NS && joined.await(changed, condition)) {
        return true;
      }
    } else if ((role.get() == APPLICATION || takingTurns.get() > 0)
        && timeoutNs > Contention.WINDOW_NS
        && !Thread.currentThread().isVirtual()
        && takeTurns(condition)) {
      return true;
    }
    while (true) {
      if (lead()
          ? runUntil(changed, condition, startNs, timeoutNs)
          : follow(changed, condition, startNs, timeoutNs)) {
        return true;
      } else if (leftNs(startNs, timeoutNs) <= 0) {
        if (role.get() == NOBODY) {
          passOn();
        }
        return condition.getAsBoolean();
      }
    }
  }

  /**
   * Arms the source, for a caller that will sleep on something else. Returns false if there is
   * work, and the caller should poll again first.
   *
   * @param onWork runs at the next work, unless another thread does that work
   */
  public boolean rest(Runnable onWork) {
    leased = false;
    if (!take(BACKGROUND)) {
      return true;
    }
    try {
      this.onWork = onWork;
      armed = true;
      if (woken || !source.arm(background)) {
        armed = false;
        this.onWork = null;
        renewLease();
        return false;
      }
      return true;
    } finally {
      release();
    }
  }

  /** Gives the source to the background without waiting for the lease to expire. */
  public void abandon() {
    onWork = null;
    leased = false;
    wake();
  }

  /** Has the source polled soon, by whichever thread has it. Any thread may call it. */
  public void wake() {
    woken = true;
    if (role.get() == NOBODY) {
      wakeBackground();
    } else if (!isRunner()) {
      source.wakeUp();
    }
  }

  /**
   * Says that there is work that only the background's own thread may do. Waiting threads then
   * follow it for some milliseconds, so the source does not change hands for each message.
   */
  public void handOver() {
    handedOverAtNs = System.nanoTime();
    handedOver = true;
    leased = false;
    wake();
  }

  /** As {@link #handOver}, and free while the background's own thread has the source anyway. */
  public void handOverIfLeased() {
    if (leased || role.get() == APPLICATION) {
      handOver();
    }
  }

  /** Returns whether the calling thread is inside the source's poll. */
  public boolean isRunner() {
    return runner == Thread.currentThread();
  }

  /** Returns whether the calling thread is the background's own. */
  public boolean isOwnThread() {
    return thread == Thread.currentThread();
  }

  /** Stops the polling, after any poll under way. Threads that wait go on waiting for a signal. */
  @Override
  public void close() {
    closed = true;
    source.wakeUp();
    LockSupport.unpark(thread);
  }

  /** After {@link #close}, waits for the background's own thread, and returns whether it ended. */
  public boolean awaitThread(Duration timeout) {
    Thread own = thread;
    return own == null || isOwnThread() || Threads.join(own, timeout);
  }

  /**
   * Among several waiting threads, polls and yields a few times, and returns whether the condition
   * came true. Whichever thread is on a core then does the work, and none has to be woken.
   */
  private boolean takeTurns(BooleanSupplier condition) {
    if (takingTurns.incrementAndGet() > Contention.CORES) {
      Contention.note(EventLoop.nowNs());
    }
    try {
      Contention.countWait();
      for (int turn = 0; turn < MOST_TURNS && Contention.tryYield(); turn++) {
        if (condition.getAsBoolean() || (poll() && condition.getAsBoolean())) {
          return true;
        }
      }
      return false;
    } finally {
      takingTurns.decrementAndGet();
    }
  }

  /** The leader's part. Returns false if the time is up or it may lead no longer. */
  private boolean runUntil(Signal changed, BooleanSupplier condition, long startNs, long timeoutNs)
      throws InterruptedException {
    try {
      disarm();
      while (true) {
        boolean worked = pollSource();
        if (condition.getAsBoolean()) {
          return true;
        } else if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        long leftNs = leftNs(startNs, timeoutNs);
        if (leftNs <= 0 || handedOver || closed) {
          return false;
        } else if (!worked) {
          sleep(changed, condition, leftNs);
        }
      }
    } finally {
      resign();
    }
  }

  private void sleep(Signal changed, BooleanSupplier condition, long timeoutNs) {
    changed.sleepingOn = source;
    try {
      if (!woken && !condition.getAsBoolean()) {
        source.await(timeoutNs);
      }
    } finally {
      changed.sleepingOn = null;
    }
  }

  /** A follower's part. Returns false if the time is up or it may lead. */
  private boolean follow(Signal changed, BooleanSupplier condition, long startNs, long timeoutNs)
      throws InterruptedException {
    boolean leaves = true;
    changed.add();
    followers.add();
    try {
      while (!condition.getAsBoolean()) {
        if (role.get() == NOBODY && !handedOver && !closed) {
          leaves = false;
          return false;
        } else if (!changed.park(startNs, timeoutNs)) {
          return false;
        }
      }
      claimFromOwnThread();
      return true;
    } finally {
      followers.remove();
      changed.remove();
      // It may have been chosen to lead, and passes that on.
      if (leaves && role.get() == NOBODY) {
        passOn();
      }
    }
  }

  /** A thread that has had its answer from the background will probably wait again. */
  private void claimFromOwnThread() {
    if (thread != null
        && crowdToJoin() == null
        && role.get() == BACKGROUND
        && !leased
        && (!handedOver || System.nanoTime() - handedOverAtNs > HAND_OVER_NS)) {
      handedOver = false;
      renewLease();
      wake();
    }
  }

  private @Nullable Crowd crowdToJoin() {
    Crowd present = crowd;
    return present != null
            && Thread.currentThread().isVirtual()
            && followers.size() + present.size() >= Crowd.LEAST_THREADS
        ? present
        : null;
  }

  private boolean lead() {
    return !handedOver && take(APPLICATION);
  }

  private void disarm() {
    if (armed) {
      armed = false;
      onWork = null;
      source.disarm();
    }
  }

  private boolean take(int who) {
    if (closed || role.get() != NOBODY || !role.compareAndSet(NOBODY, who)) {
      return false;
    }
    runner = Thread.currentThread();
    return true;
  }

  private void resign() {
    if (!leased && !handedOver) {
      leased = true;
    }
    release();
    lease.acquire();
  }

  private void renewLease() {
    leased = true;
    lease.acquire();
  }

  private void release() {
    runner = null;
    role.set(NOBODY);
    passOn();
  }

  /** Finds the source its next runner, if it needs one. */
  private void passOn() {
    if (handedOver || (!followers.signalOldest() && woken)) {
      wakeBackground();
    }
  }

  private boolean pollSource() {
    if (woken) {
      woken = false;
    }
    return source.poll();
  }

  private void wakeBackground() {
    if (!started || closed) {
      return;
    } else if (thread != null) {
      LockSupport.unpark(thread);
    } else {
      EventLoop.nearest().wake(background);
    }
  }

  private static long leftNs(long startNs, long timeoutNs) {
    return timeoutNs == Poller.FOREVER || timeoutNs <= 0
        ? timeoutNs
        : timeoutNs - (System.nanoTime() - startNs);
  }

  private final class ApplicationLease extends Lease {
    @Override
    protected void expire() {
      leased = false;
      // A leader takes the lease again when it leaves.
      if (role.get() != APPLICATION && onWork == null) {
        wake();
      }
    }

    @Override
    protected boolean isInUse() {
      return source.isInUse();
    }
  }

  /** The background on an event loop, and the armed source's callback. */
  private final class Background extends Agent implements Runnable {
    @Override
    public void run() {
      Runnable listener = onWork;
      if (listener == null) {
        wake();
      } else {
        onWork = null;
        renewLease();
        listener.run();
      }
    }

    @Override
    protected boolean doWork() {
      if (!take(BACKGROUND)) {
        return false;
      }
      boolean again = true;
      try {
        armed = true;
        again = pollSource() || (!leased && !source.arm(this));
      } finally {
        if (again) {
          woken = true;
        }
        release();
      }
      return false;
    }
  }

  private final class OwnThread implements Runnable {
    private final Crowd served;

    OwnThread(Crowd served) {
      this.served = served;
    }

    @Override
    public void run() {
      while (!closed) {
        // A callback may have left an interrupt behind, which would end every sleep at once.
        var _ = Thread.interrupted();
        if (started && (woken || handedOver || !leased) && take(BACKGROUND)) {
          serve();
        } else {
          LockSupport.park(SharedPoller.this);
        }
      }
    }

    private void serve() {
      try {
        do {
          if (pollSource()) {
            served.worked();
          } else if ((handedOver || !leased) && !woken && !closed) {
            var _ = Thread.interrupted();
            if (!served.pause()) {
              source.await(Poller.FOREVER);
            }
          }
        } while ((handedOver || !leased) && !closed);
      } catch (RuntimeException | Error e) {
        Log.error("The polling thread met an unexpected failure, and goes on", e);
        woken = true;
      } finally {
        release();
      }
    }
  }
}
