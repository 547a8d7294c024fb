package dev.verbena.runtime;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every item must reach its waiter, whichever thread happens to run the source. */
final class SharedPollerTest {
  private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(30);

  private final Queue<Runnable> items = new ConcurrentLinkedQueue<>();
  private final Semaphore bell = new Semaphore(0);
  private final AtomicReference<Runnable> armed = new AtomicReference<>();
  private final SharedPoller poller = new SharedPoller(new Source());

  @AfterEach
  void close() {
    poller.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noWaiterIsLeftAsleep(boolean ownThread) throws Exception {
    if (ownThread) {
      poller.startThread("test", true);
    } else {
      poller.start();
    }
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      Callable<Boolean> waiter = this::waitOften;
      for (Future<Boolean> each : threads.invokeAll(Collections.nCopies(4, waiter))) {
        assertTrue(each.get());
      }
    }
  }

  @Test
  void noWaiterOfACrowdIsLeftAsleepAndEachTimesOutAndCanBeInterrupted() throws Exception {
    poller.startThread("test", true);
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<Boolean>> idle = new ArrayList<>();
      for (int i = 0; i < 2 * Crowd.LEAST_THREADS; i++) {
        idle.add(threads.submit(() -> poller.await(new Signal(), () -> false, Poller.FOREVER)));
      }
      Callable<Boolean> waiter = this::waitOften;
      for (Future<Boolean> each : threads.invokeAll(Collections.nCopies(4, waiter))) {
        assertTrue(each.get());
      }
      long startNs = System.nanoTime();
      assertFalse(
          threads.submit(() -> poller.await(new Signal(), () -> false, 4 * Crowd.PARK_NS)).get());
      assertTrue(System.nanoTime() - startNs >= 4 * Crowd.PARK_NS);
      idle.forEach(each -> assertTrue(each.cancel(true)));
    }
  }

  @Test
  void theBackgroundTakesOverFromAThreadThatTurnsAway() throws Exception {
    poller.start();
    for (int i = 0; i < 200; i++) {
      var _ = poller.poll();
      CountDownLatch done = new CountDownLatch(1);
      add(done::countDown);
      assertTrue(done.await(PATIENCE_NS, TimeUnit.NANOSECONDS));
    }
  }

  @Test
  void aWaitEndsAtItsTimeoutOrAnInterrupt() throws Exception {
    assertFalse(poller.await(new Signal(), () -> false, 1_000_000));
    Thread.currentThread().interrupt();
    assertThrows(
        InterruptedException.class, () -> poller.await(new Signal(), () -> false, Poller.FOREVER));
  }

  private boolean waitOften() throws InterruptedException {
    Signal changed = new Signal();
    for (int i = 0; i < 20_000; i++) {
      AtomicBoolean done = new AtomicBoolean();
      add(
          () -> {
            done.set(true);
            changed.signalAll();
          });
      long startNs = System.nanoTime();
      if (!poller.await(changed, done::get, PATIENCE_NS)
          || System.nanoTime() - startNs >= PATIENCE_NS) {
        return false;
      }
    }
    return true;
  }

  private void add(Runnable item) {
    items.add(item);
    bell.release();
    Optional.ofNullable(armed.getAndSet(null)).ifPresent(Runnable::run);
  }

  private final class Source implements WorkSource {
    @Override
    public boolean poll() {
      Runnable item = items.poll();
      if (item != null) {
        item.run();
      }
      return item != null;
    }

    @Override
    public void await(long timeoutNs) {
      try {
        var _ = bell.tryAcquire(timeoutNs, TimeUnit.NANOSECONDS);
        bell.drainPermits();
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public void wakeUp() {
      bell.release();
    }

    @Override
    public boolean arm(Runnable callback) {
      armed.set(callback);
      return items.isEmpty();
    }
  }
}
