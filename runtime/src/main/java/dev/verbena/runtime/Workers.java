package dev.verbena.runtime;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Daemon threads for what must stay off the event loop: users' callbacks, and steps that block.
 * They exist only while they have work. With one thread, tasks run in order. The caller bounds the
 * number of tasks, usually by having one for each connection at most.
 */
public final class Workers implements Executor, AutoCloseable {
  private static final long KEEP_ALIVE_MS = 100;

  private static final Workers SHARED = new Workers("verbena-worker", 16);

  private final String name;
  private final int mostThreads;

  // Guarded by this.
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private int threads;
  private int idle;
  private boolean closed;

  public Workers(String name, int mostThreads) {
    this.name = name;
    this.mostThreads = mostThreads;
  }

  /** Returns the process's workers for short steps that block, such as freeing a connection. */
  public static Workers shared() {
    return SHARED;
  }

  @Override
  public synchronized void execute(Runnable task) {
    tasks.add(task);
    if (tasks.size() > idle && threads < mostThreads) {
      Threads.start(name, new Worker());
      threads++;
    } else {
      notify();
    }
  }

  /** Runs a task after a delay, unless the timer is cancelled. */
  public Timer schedule(Duration delay, Runnable task) {
    return EventLoop.shared().schedule(delay, () -> execute(task));
  }

  /** Ends each thread as soon as it has nothing to do. Tasks that come later still run. */
  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }

  @SuppressWarnings("WaitNotInLoop") // An early return only ends an idle thread sooner.
  private synchronized @Nullable Runnable take() {
    if (tasks.isEmpty() && !closed) {
      idle++;
      try {
        var _ = Thread.interrupted();
        wait(KEEP_ALIVE_MS);
      } catch (InterruptedException _) {
        // The thread ends, and the next task starts another.
      } finally {
        idle--;
      }
    }
    threads -= tasks.isEmpty() ? 1 : 0;
    return tasks.poll();
  }

  private final class Worker implements Runnable {
    @Override
    public void run() {
      for (Runnable task; (task = take()) != null; ) {
        try {
          task.run();
        } catch (RuntimeException | Error e) {
          Log.error("A task on " + name + " threw", e);
        }
      }
    }
  }
}
