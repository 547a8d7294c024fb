package dev.verbena.runtime;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Does what no thread is waiting for: it handles file descriptors, runs timers and gives {@link
 * Agent}s their turns. With none of these it sleeps with no timeout. Nothing on it may block.
 *
 * <p>Each open device runs one on its descriptors. The {@linkplain #shared shared} one has none, so
 * its timers are finer than the millisecond of epoll, and its thread exists only while it has work.
 */
public final class EventLoop {
  /** While agents are busy, descriptors and timers are looked at this often. */
  private static final long SLICE_NS = 50_000;

  private static final long KEEP_ALIVE_NS = 200_000_000;
  private static final long PAUSE_AFTER_FAILURE_NS = 2_000_000;
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);
  private static final long EPOCH_NS = System.nanoTime() - 1;
  private static final EventLoop SHARED = new EventLoop("verbena-timers", null);

  private final String name;
  private final @Nullable Poller poller;
  private volatile @Nullable LoopThread thread;

  // Guarded by this.
  private final TimerHeap timers = new TimerHeap();
  private @Nullable Agent firstAgent;
  private @Nullable Agent lastAgent;
  private long sleepsUntilNs;
  private boolean stopping;

  private EventLoop(String name, @Nullable Poller poller) {
    this.name = name;
    this.poller = poller;
  }

  /** Starts a loop on a device's descriptors. */
  public static EventLoop start(String name, Poller poller) {
    EventLoop loop = new EventLoop(name, poller);
    loop.startThread();
    return loop;
  }

  /** Returns the loop for timers and agents that belong to no device. */
  public static EventLoop shared() {
    return SHARED;
  }

  /** Returns the loop that runs the calling thread, which needs no wake-up, else the shared one. */
  public static EventLoop nearest() {
    return Thread.currentThread() instanceof LoopThread own ? own.loop : SHARED;
  }

  /** Returns the time that timers go by, which is positive. */
  public static long nowNs() {
    return System.nanoTime() - EPOCH_NS;
  }

  /** Runs a task once, after a delay. It allocates; reuse a {@link Timer} on the data path. */
  public Timer schedule(Duration delay, Runnable task) {
    Timer timer = new Timer(this, task);
    timer.fireWithin(TimeUnit.NANOSECONDS.convert(delay));
    return timer;
  }

  /** Gives an agent a turn soon. Any thread may call it. */
  public void wake(Agent agent) {
    if (agent.queued.compareAndSet(false, true)) {
      boolean asleep;
      EventLoop other = null;
      synchronized (this) {
        if (stopping) {
          other = SHARED;
        } else if (lastAgent == null) {
          firstAgent = lastAgent = agent;
        } else {
          lastAgent = lastAgent.next = agent;
        }
        asleep = mustWakeBy(0);
      }
      if (other != null) {
        agent.queued.set(false);
        other.wake(agent);
      } else if (asleep) {
        wakeThread();
      }
    }
  }

  public boolean isCurrentThread() {
    return Thread.currentThread() == thread;
  }

  static boolean isLoopThread() {
    return Thread.currentThread() instanceof LoopThread;
  }

  /** Ends a device's loop and waits for that. Its timers never run; its agents move. */
  public void stop() {
    Thread running = thread;
    synchronized (this) {
      stopping = true;
    }
    wakeThread();
    if (running != null && !isCurrentThread() && !Threads.join(running, STOP_TIMEOUT)) {
      Log.warning(name + " does not stop: does an onReady callback block?", null);
    }
  }

  void advance(Timer timer, long dueNs) {
    boolean asleep;
    synchronized (this) {
      if (dueNs >= timer.dueNs) {
        return;
      }
      timers.advance(timer, dueNs);
      asleep = mustWakeBy(dueNs);
    }
    if (asleep) {
      wakeThread();
    }
  }

  synchronized void cancel(Timer timer) {
    timers.remove(timer);
  }

  private boolean mustWakeBy(long dueNs) {
    if (thread == null) {
      startThread();
    } else if (dueNs < sleepsUntilNs) {
      sleepsUntilNs = 0;
      return !isCurrentThread();
    }
    return false;
  }

  private synchronized void startThread() {
    LoopThread made = new LoopThread(this);
    thread = made;
    try {
      made.start();
    } catch (OutOfMemoryError noThread) {
      thread = null;
      throw noThread;
    }
  }

  private void wakeThread() {
    if (poller != null) {
      poller.wake();
    } else {
      LockSupport.unpark(thread);
    }
  }

  private void run() {
    Log.load();
    boolean idle = false;
    for (long sleepNs; (sleepNs = planSleep(idle)) >= 0; ) {
      try {
        // A callback may have left an interrupt behind, which would end every sleep at once.
        var _ = Thread.interrupted();
        if (poller != null) {
          poller.await(sleepNs);
        } else if (sleepNs > 0) {
          LockSupport.parkNanos(this, Math.min(sleepNs, KEEP_ALIVE_NS * 5));
        }
        boolean timersRan = runTimers();
        boolean agentsWorked = runAgents();
        idle = !timersRan && !agentsWorked && sleepNs == KEEP_ALIVE_NS;
      } catch (RuntimeException | Error e) {
        // The other connections still need this thread.
        Log.error("The thread " + name + " met an unexpected failure, and goes on", e);
        LockSupport.parkNanos(PAUSE_AFTER_FAILURE_NS);
      }
    }
    if (poller != null) {
      for (Agent agent; (agent = takeAgent()) != null; ) {
        SHARED.wake(agent);
      }
      poller.close();
    }
  }

  /** Returns how long to sleep, or -1 to end the thread. */
  private synchronized long planSleep(boolean idle) {
    if (stopping) {
      return -1;
    } else if (firstAgent != null) {
      return 0;
    }
    sleepsUntilNs = timers.firstDueNs();
    if (sleepsUntilNs != Timer.UNSET) {
      return Math.max(0, sleepsUntilNs - nowNs());
    } else if (poller != null) {
      return Poller.FOREVER;
    } else if (idle) {
      sleepsUntilNs = 0;
      thread = null;
      return -1;
    }
    return KEEP_ALIVE_NS;
  }

  private boolean runTimers() {
    long nowNs = nowNs();
    boolean any = false;
    for (Timer timer; (timer = takeDue(nowNs)) != null; any = true) {
      timer.task.run();
    }
    return any;
  }

  private synchronized @Nullable Timer takeDue(long nowNs) {
    sleepsUntilNs = 0;
    return timers.takeDue(nowNs);
  }

  private boolean runAgents() {
    long endNs = nowNs() + SLICE_NS;
    Agent agent = takeAgent();
    boolean any = agent != null;
    for (; agent != null; agent = nowNs() < endNs ? takeAgent() : null) {
      if (agent.doWork()) {
        wake(agent);
      }
    }
    return any;
  }

  private synchronized @Nullable Agent takeAgent() {
    Agent agent = firstAgent;
    if (agent != null) {
      firstAgent = agent.next;
      lastAgent = firstAgent == null ? null : lastAgent;
      agent.next = null;
      agent.queued.set(false);
    }
    return agent;
  }

  private static final class LoopThread extends Thread {
    final EventLoop loop;

    LoopThread(EventLoop loop) {
      super(null, null, loop.name, 0, false);
      this.loop = loop;
      setDaemon(true);
    }

    @Override
    public void run() {
      loop.run();
    }
  }
}
