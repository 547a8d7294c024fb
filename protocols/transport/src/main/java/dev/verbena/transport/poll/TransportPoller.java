package dev.verbena.transport.poll;

import dev.verbena.core.support.CompletionSource;
import dev.verbena.runtime.Log;
import dev.verbena.runtime.SharedPoller;
import dev.verbena.runtime.Signal;
import dev.verbena.runtime.SpinPolicy;
import dev.verbena.transport.errors.Errors;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/**
 * Runs a transport's completions and tasks, on one thread at a time. That is a thread in a blocking
 * call if there is one, and otherwise the transport's polling thread. The program's callbacks never
 * run on a thread that is in a blocking call: they are handed to the polling thread.
 */
public final class TransportPoller extends CompletionSource {
  private static final ThreadLocal<Boolean> IS_POLLING_THREAD = new ThreadLocal<>();

  public final SharedPoller shared = new SharedPoller(this);

  // Bounded, as each peer has only a few tasks waiting at a time.
  private final TaskQueue tasks = new TaskQueue();
  private final TaskQueue callbacks = new TaskQueue();
  private volatile boolean stopping;

  public TransportPoller(SpinPolicy spin) {
    super(spin);
  }

  public static boolean isAnyPollingThread() {
    return IS_POLLING_THREAD.get() != null;
  }

  public static void checkMayBlock() {
    if (isAnyPollingThread()) {
      throw new IllegalStateException(
          "A callback on the polling thread must not block; use the form with callbacks or a"
              + " future, or TransportOptions.workers");
    }
  }

  public void start() {
    callbacks.add(() -> IS_POLLING_THREAD.set(true));
    shared.startThread("verbena-transport", false);
  }

  /** Runs a task between polls. Returns false if the transport has stopped. */
  public boolean execute(Runnable task) {
    synchronized (tasks) {
      if (stopping) {
        return false;
      }
      tasks.add(task);
    }
    shared.wake();
    return true;
  }

  /** Runs the program's code on the polling thread. */
  public void executeCallbacks(Runnable task) {
    callbacks.add(task);
    shared.handOver();
  }

  /** Runs a step of setup between polls, and waits for it. */
  public void call(Runnable step, Duration timeout) throws InterruptedException {
    if (shared.tryEnter()) {
      try {
        runTasks(tasks);
        step.run();
        return;
      } finally {
        shared.exit();
      }
    }
    FutureTask<Boolean> task = new FutureTask<>(step, true);
    Signal done = new Signal();
    Runnable signalling =
        () -> {
          task.run();
          done.signalAll();
        };
    if (!execute(signalling)) {
      throw Errors.closed("transport");
    } else if (!shared.await(done, task::isDone, TimeUnit.NANOSECONDS.convert(timeout))) {
      throw Errors.pollerStuck(timeout);
    } else if (task.state() == Future.State.FAILED) {
      throw Errors.wrap(task.exceptionNow());
    }
  }

  /**
   * Makes the polling thread end once it has run the tasks that it was given, and waits for that.
   */
  public void finish(Duration timeout) {
    synchronized (tasks) {
      stopping = true;
    }
    shared.handOver();
    shared.awaitThread(timeout);
  }

  @Override
  public boolean poll() {
    try {
      boolean worked = false;
      if (callbacks.size != 0) {
        if (!shared.isOwnThread()) {
          shared.handOver();
          return true;
        }
        worked = runTasks(callbacks);
      }
      worked |= tasks.size != 0 && runTasks(tasks);
      if (stopping && !worked && tasks.size == 0) {
        shared.close();
      }
      return super.poll() || worked;
    } catch (RuntimeException e) {
      Log.error("A transport met a fault while it polled, and goes on", e);
      return true;
    }
  }

  private static boolean runTasks(TaskQueue queue) {
    int count = queue.size;
    for (int i = 0; i < count; i++) {
      queue.remove().run();
    }
    return count > 0;
  }

  private static final class TaskQueue {
    private final Queue<Runnable> queue = new ArrayDeque<>();
    volatile int size;

    synchronized void add(Runnable task) {
      queue.add(task);
      size = queue.size();
    }

    synchronized Runnable remove() {
      size = queue.size() - 1;
      return queue.remove();
    }
  }
}
