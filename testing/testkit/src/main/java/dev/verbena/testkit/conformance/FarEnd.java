package dev.verbena.testkit.conformance;

import dev.verbena.core.Access;
import dev.verbena.core.RemoteRegion;
import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The end that a test reaches only through lambdas. They run one at a time, in order. */
final class FarEnd {
  /** A question for the far end. */
  interface Query<T> extends Serializable {
    T ask(End end) throws Exception;
  }

  /** A step for the far end. */
  interface Step extends Serializable {
    void take(End end) throws Exception;
  }

  private final Host host;
  private final Duration patience;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("far-end").daemon().factory());
  private boolean killed;

  FarEnd(Host host, Duration patience) {
    this.host = host;
    this.patience = patience;
  }

  void open(EndSpec spec, boolean checkLeaks) throws Exception {
    submit(there -> there.open(spec, checkLeaks)).join();
  }

  <T> T ask(Query<T> query) throws Exception {
    return submit(there -> query.ask(there.end())).join();
  }

  void run(Step step) throws Exception {
    start(step).join();
  }

  /** Starts a step that goes on beside the test. */
  Pending<?> start(Step step) {
    return submit(
        there -> {
          step.take(there.end());
          return true;
        });
  }

  /** Allocates zeroed memory there. */
  RemoteRegion allocate(long size, Access... access) throws Exception {
    return ask(end -> end.allocate(size, access).remote());
  }

  /** Allocates memory there that holds a {@linkplain Bytes#pattern pattern}. */
  RemoteRegion filled(long size, long seed, Access... access) throws Exception {
    return ask(end -> end.filled(size, seed, access).remote());
  }

  /** Allocates memory there and posts it as a receive. */
  RemoteRegion receive(long id, long size) throws Exception {
    return ask(end -> end.receive(id, size).remote());
  }

  /** Sends the far JVM SIGKILL, and waits until it has gone. */
  void kill() throws InterruptedException {
    killed = true;
    host.kill();
  }

  void close() throws Exception {
    Pending<?> closing = killed ? null : submit(LocalHost::close);
    thread.shutdown();
    try {
      if (closing != null) {
        closing.join();
      }
    } finally {
      if (!thread.awaitTermination(patience.toSeconds(), TimeUnit.SECONDS)) {
        thread.shutdownNow();
        host.kill();
      }
    }
  }

  private <T> Pending<T> submit(Host.Job<T> job) {
    // Longer than the far end's own waits, whose failures say more.
    return new Pending<>(thread.submit(() -> host.execute(job)), patience.multipliedBy(3));
  }
}
