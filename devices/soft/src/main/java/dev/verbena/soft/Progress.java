package dev.verbena.soft;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A device's one background thread. It serves the connections that no application thread polls,
 * takes over those whose poller has gone quiet, and runs timers. With none of these it sleeps with
 * no timeout, so an idle process uses no CPU.
 */
public final class Progress {
  /** How long an application may go without polling before this thread takes its place. */
  private static final long TICK_NS = 2_000_000;

  /** Ticks that go on after the last poller left, to save waking this thread for the next. */
  private static final int SPARE_TICKS = 8;

  /** While connections are busy, descriptors and timers are looked at this often. */
  private static final long SLICE_NS = 50_000;

  private static final long LONGEST_DELAY_NS = Long.MAX_VALUE / 4;
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);
  private static final System.Logger LOG = System.getLogger("dev.verbena");

  private final Poller poller;
  private final Thread thread;
  private final long epochNs = System.nanoTime();

  // Guarded by this.
  private final TreeSet<Timer> timers =
      new TreeSet<>(
          Comparator.<Timer>comparingLong(timer -> timer.dueNs)
              .thenComparingLong(timer -> timer.sequence));
  private final Queue<Driver> woken = new ArrayDeque<>();
  private final Queue<Driver> attended = new ArrayDeque<>();
  private long timersMade;
  private long sleepsUntilNs;
  private boolean stopping;

  // The thread's own.
  private final Queue<Driver> busy = new ArrayDeque<>();
  private final Queue<Driver> quiet = new ArrayDeque<>();
  private long nextTickNs;
  private int spareTicks;

  private Progress(String name, Poller poller) {
    this.poller = poller;
    thread = Thread.ofPlatform().name(name).daemon().unstarted(this::run);
  }

  static Progress start(String name, Poller poller) {
    Progress progress = new Progress(name, poller);
    progress.thread.start();
    return progress;
  }

  /** Runs a task on the progress thread after a delay. It must not block. */
  public synchronized Timer schedule(Duration delay, Runnable task) {
    long delayNs = Math.min(LONGEST_DELAY_NS, TimeUnit.NANOSECONDS.convert(delay));
    Timer timer = new Timer(this, now() + delayNs, timersMade++, task);
    timers.add(timer);
    wakeBy(timer.dueNs);
    return timer;
  }

  public boolean isCurrentThread() {
    return Thread.currentThread() == thread;
  }

  synchronized void cancel(Timer timer) {
    timers.remove(timer);
  }

  /** Has the connection served soon, unless an application thread is polling it. */
  synchronized void wake(Driver driver) {
    if (!driver.isWoken) {
      driver.isWoken = true;
      woken.add(driver);
      wakeBy(0);
    }
  }

  /** Starts to check that an application thread goes on polling the connection. */
  synchronized void supervise(Driver driver) {
    if (!driver.isSupervised) {
      driver.isSupervised = true;
      attended.add(driver);
      wakeBy(now() + 2 * TICK_NS);
    }
  }

  void stop() {
    synchronized (this) {
      stopping = true;
      wakeBy(0);
    }
    try {
      if (!isCurrentThread() && !thread.join(STOP_TIMEOUT)) {
        LOG.log(Level.WARNING, "{0} does not stop: does an onReady callback block?", thread);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void wakeBy(long dueNs) {
    if (dueNs < sleepsUntilNs) {
      sleepsUntilNs = 0;
      poller.wake();
    }
  }

  private long now() {
    return System.nanoTime() - epochNs;
  }

  private void run() {
    try {
      while (!isStopping()) {
        try {
          // Nothing stops this thread by an interrupt, and a stray one would end every wait at
          // once.
          Thread.interrupted();
          poller.await(planSleep());
          runTimers();
          tick();
          serve();
        } catch (RuntimeException | AssertionError | InternalError | OutOfMemoryError e) {
          // The other connections still need this thread.
          LOG.log(Level.ERROR, "The progress thread met an unexpected failure", e);
          LockSupport.parkNanos(TICK_NS);
        }
      }
    } finally {
      poller.close();
    }
  }

  private synchronized boolean isStopping() {
    return stopping;
  }

  private synchronized int planSleep() {
    if (stopping || !busy.isEmpty() || !woken.isEmpty()) {
      return 0;
    }
    long dueNs = timers.isEmpty() ? Long.MAX_VALUE : timers.first().dueNs;
    if (spareTicks > 0 || !attended.isEmpty()) {
      dueNs = Math.min(dueNs, nextTickNs);
    }
    sleepsUntilNs = dueNs;
    return dueNs == Long.MAX_VALUE
        ? Poller.FOREVER
        : Math.clamp(Math.ceilDiv(dueNs - now(), 1_000_000), 0, Integer.MAX_VALUE);
  }

  private void runTimers() {
    long now = now();
    for (Timer timer = takeDue(now); timer != null; timer = takeDue(now)) {
      timer.task.run();
    }
  }

  private synchronized @Nullable Timer takeDue(long now) {
    sleepsUntilNs = 0;
    return !timers.isEmpty() && timers.first().dueNs <= now ? timers.pollFirst() : null;
  }

  private void tick() {
    long now = now();
    if (now >= nextTickNs) {
      nextTickNs = now + TICK_NS;
      findQuiet();
    }
    for (Driver driver; (driver = quiet.poll()) != null; ) {
      driver.takeOver();
    }
  }

  private synchronized void findQuiet() {
    spareTicks = attended.isEmpty() ? Math.max(0, spareTicks - 1) : SPARE_TICKS;
    for (int left = attended.size(); left > 0; left--) {
      Driver driver = attended.remove();
      driver.isSupervised = driver.wasPolledSinceLastTick();
      (driver.isSupervised ? attended : quiet).add(driver);
    }
  }

  private void serve() {
    takeWoken();
    long start = System.nanoTime();
    for (long now = start; !busy.isEmpty() && now - start < SLICE_NS; now = System.nanoTime()) {
      Driver driver = busy.remove();
      driver.isBusy = false;
      if (driver.serve(now)) {
        keepBusy(driver);
      }
    }
  }

  private synchronized void takeWoken() {
    for (Driver driver; (driver = woken.poll()) != null; ) {
      driver.isWoken = false;
      keepBusy(driver);
    }
  }

  private void keepBusy(Driver driver) {
    if (!driver.isBusy) {
      driver.isBusy = true;
      busy.add(driver);
    }
  }
}
