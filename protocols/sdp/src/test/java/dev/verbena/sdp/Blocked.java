package dev.verbena.sdp;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.verbena.harness.Waits;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A call on another thread that has been seen to wait. */
record Blocked<T>(Thread thread, FutureTask<T> task) {
  /** Where the JDK's sockets wait in the kernel, and where ours sleep on a device. */
  private static final Set<String> SLEEPS =
      Set.of(
          "sun.nio.ch.SocketDispatcher.read0",
          "sun.nio.ch.SocketDispatcher.write0",
          "sun.nio.ch.Net.accept",
          "sun.nio.ch.Net.poll",
          "sun.nio.ch.EPoll.wait",
          "sun.nio.ch.KQueue.poll",
          "dev.verbena.core.support.CompletionSource.sleep",
          "dev.verbena.runtime.Signal.park",
          "sun.nio.ch.Poller.poll");

  static <T> Blocked<T> in(Callable<T> call) throws InterruptedException {
    return in(Thread.ofPlatform().daemon(), call);
  }

  static <T> Blocked<T> in(Thread.Builder builder, Callable<T> call) throws InterruptedException {
    FutureTask<T> task = new FutureTask<>(call);
    Blocked<T> blocked = new Blocked<>(builder.start(task), task);
    blocked.awaitBlocked();
    return blocked;
  }

  void awaitBlocked() throws InterruptedException {
    Waits.until(() -> task.isDone() || sleeps(thread));
    assertFalse(task.isDone(), "The call did not wait");
  }

  T result() throws Exception {
    return Waits.result(task);
  }

  Throwable failure() {
    return assertThrows(ExecutionException.class, this::result).getCause();
  }

  private static boolean sleeps(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(frame -> SLEEPS.contains(frame.getClassName() + "." + frame.getMethodName()));
  }
}
