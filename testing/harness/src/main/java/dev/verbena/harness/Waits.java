package dev.verbena.harness;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Waiting in tests. */
public final class Waits {
  /** Longer than anything that works takes. */
  public static final Duration PATIENCE = Duration.ofSeconds(30);

  /** A free port on the loopback address. */
  public static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private Waits() {}

  /** Runs a task on a thread of its own. */
  public static <T> Future<T> aside(Callable<T> task) {
    FutureTask<T> future = new FutureTask<>(task);
    Thread.ofPlatform().daemon().start(future);
    return future;
  }

  public static <T> T result(Future<T> future)
      throws InterruptedException, ExecutionException, TimeoutException {
    return future.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** Waits for a condition, and fails if it does not come about. */
  public static void until(BooleanSupplier condition) throws InterruptedException {
    for (long start = System.nanoTime(); !condition.getAsBoolean(); Thread.sleep(1)) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new AssertionError("The condition never held");
      }
    }
  }
}
