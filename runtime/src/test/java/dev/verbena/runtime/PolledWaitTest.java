package dev.verbena.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

final class PolledWaitTest {
  private static final class Counting extends PolledWait {
    final AtomicInteger polls;
    final boolean ends;

    Counting(AtomicInteger polls, boolean ends) {
      this.polls = polls;
      this.ends = ends;
    }

    @Override
    protected boolean isOver() {
      polls.incrementAndGet();
      return ends;
    }
  }

  @Test
  void oneThreadIsNeverPolledFor() {
    AtomicInteger polls = new AtomicInteger();
    PolledWait wait = new Counting(polls, true);
    for (long endNs = System.nanoTime() + 3 * PolledWait.LIMIT_NS; System.nanoTime() < endNs; ) {
      wait.await(Long.MAX_VALUE, false);
    }
    polls.set(0);
    for (long endNs = System.nanoTime() + 3 * PolledWait.LIMIT_NS; System.nanoTime() < endNs; ) {
      wait.await(Long.MAX_VALUE, true);
    }
    assertEquals(0, polls.get());
  }

  @Test
  void aCrowdIsPolledForAndEveryWaitEndsEvenIfNothingComes() throws InterruptedException {
    AtomicInteger ended = new AtomicInteger();
    AtomicInteger inVain = new AtomicInteger();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      PolledWait wait = i == 0 ? new Counting(inVain, false) : new Counting(ended, true);
      threads.add(
          Thread.startVirtualThread(
              () -> {
                while (ended.get() < 10_000 || inVain.get() == 0) {
                  wait.await(Long.MAX_VALUE, true);
                  // A wait may return at once, and threads that only yield can starve the others.
                  LockSupport.parkNanos(1);
                }
              }));
    }
    for (Thread thread : threads) {
      assertTrue(thread.join(Duration.ofSeconds(60)));
    }
  }
}
