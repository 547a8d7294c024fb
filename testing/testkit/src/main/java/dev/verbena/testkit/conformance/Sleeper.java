package dev.verbena.testkit.conformance;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** A thread that has gone to sleep in a wait. */
record Sleeper<T>(Thread thread, Pending<T> result) {
  /** Starts the wait, and returns once its thread has parked. */
  static <T> Sleeper<T> start(End end, Thread.Builder kind, Callable<T> wait) {
    FutureTask<T> future = new FutureTask<>(wait);
    Thread thread = kind.start(future);
    end.afterClose(thread::interrupt);
    end.until(
        "the thread sleeps",
        () -> thread.getState() == Thread.State.TIMED_WAITING || future.isDone());
    return new Sleeper<>(thread, new Pending<>(future, end.patience().multipliedBy(2)));
  }
}
