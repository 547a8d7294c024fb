package dev.verbena.transport;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** A transport's polling thread. It spins while any device is busy, and otherwise sleeps. */
final class Poller extends Thread {
  // Bounded, as each peer has only a few tasks waiting at a time.
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
  private volatile int waitingTasks;
  private volatile Lane[] lanes = new Lane[0];
  private volatile boolean sleeping;
  private volatile boolean stopping;

  Poller() {
    super("verbena-transport");
    setDaemon(false);
  }

  static void checkMayBlock() {
    if (currentThread() instanceof Poller) {
      throw new IllegalStateException(
          "A callback on the polling thread must not block; use the form with callbacks or a"
              + " future, or TransportOptions.workers");
    }
  }

  /** Runs a task on this thread, between polls. Returns false if it has stopped. */
  boolean execute(Runnable task) {
    synchronized (tasks) {
      if (stopping) {
        return false;
      }
      tasks.add(task);
      waitingTasks = tasks.size();
    }
    wake();
    return true;
  }

  /** Runs a step of setup on this thread, and waits for it. */
  void call(Runnable step, Duration timeout) throws InterruptedException {
    FutureTask<Boolean> task = new FutureTask<>(step, true);
    if (!execute(task)) {
      throw Errors.closed("transport");
    }
    try {
      task.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw Errors.wrap(Objects.requireNonNullElse(e.getCause(), e));
    } catch (TimeoutException _) {
      throw Errors.pollerStuck(timeout);
    }
  }

  void serve(List<Lane> all) {
    lanes = all.toArray(Lane[]::new);
    wake();
  }

  void wake() {
    if (sleeping) {
      LockSupport.unpark(this);
    }
  }

  /** Makes the thread end once it has run the tasks that it was given, and waits for that. */
  void finish(Duration timeout) {
    synchronized (tasks) {
      stopping = true;
    }
    wake();
    Ending.awaitUninterruptibly(stopped, new Deadline(timeout), () -> {});
  }

  @Override
  public void run() {
    while (!stopping || waitingTasks != 0) {
      try {
        turn();
      } catch (RuntimeException e) {
        Errors.LOG.log(Level.ERROR, "The polling thread met a fault, and goes on", e);
      }
    }
    stopped.complete(true);
  }

  private void turn() {
    if (waitingTasks != 0) {
      runTasks();
    }
    boolean awake = false;
    for (Lane lane : lanes) {
      awake |= lane.turn();
    }
    if (!awake) {
      sleepUntilWoken();
    }
  }

  private void runTasks() {
    for (int left = waitingTasks; left > 0; left--) {
      Runnable task;
      synchronized (tasks) {
        task = tasks.remove();
        waitingTasks = tasks.size();
      }
      task.run();
    }
  }

  private void sleepUntilWoken() {
    sleeping = true;
    boolean idle = waitingTasks == 0 && !stopping;
    for (Lane lane : lanes) {
      idle &= lane.isArmed();
    }
    // A callback may have left an interrupt behind, with which parking would spin.
    if (idle && !Thread.interrupted()) {
      LockSupport.park(this);
    }
    sleeping = false;
  }
}
