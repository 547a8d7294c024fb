package dev.verbena.cli.support;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Work beside a command's own thread, which does not keep the process alive. */
public final class Background {
  /** Something to do. */
  public interface Job {
    void run() throws Exception;
  }

  private Background() {}

  public static CompletableFuture<Boolean> start(Job job) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    Thread.ofPlatform()
        .daemon()
        .start(
            () -> {
              try {
                job.run();
                done.complete(true);
              } catch (Throwable thrown) {
                done.completeExceptionally(thrown);
              }
            });
    return done;
  }

  /** Waits a while for work to end, and returns whether it has. */
  public static boolean ends(Future<?> work, Duration within)
      throws InterruptedException, ExecutionException {
    try {
      work.get(within.toNanos(), TimeUnit.NANOSECONDS);
      return true;
    } catch (TimeoutException _) {
      return false;
    }
  }
}
