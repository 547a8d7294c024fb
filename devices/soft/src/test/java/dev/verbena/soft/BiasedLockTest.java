package dev.verbena.soft;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Without a real fence in all threads, a bias can be tested only one step at a time. */
final class BiasedLockTest {
  private static final Duration WAIT = Duration.ofSeconds(20);

  private final AtomicInteger fences = new AtomicInteger();
  private final BiasedLock lock = new BiasedLock(fences::incrementAndGet);
  private long unguardedCount;

  @Test
  void aThiefFencesOnceAndWaitsForTheBiasedHolderToLeave() throws Exception {
    use(1000);
    lock.lock();
    Thread thief = Thread.ofPlatform().start(() -> use(1));
    while (fences.get() == 0) {
      Thread.onSpinWait();
    }
    assertFalse(thief.join(Duration.ofMillis(100)));
    lock.unlock();
    assertTrue(thief.join(WAIT));
    assertEquals(1, fences.get());
  }

  @Test
  void aDroppedBiasCostsTheNextThreadNoFence() throws Exception {
    use(1000);
    lock.lock();
    lock.dropBias();
    lock.unlock();
    assertTrue(Thread.ofPlatform().start(() -> use(1)).join(WAIT));
    assertEquals(0, fences.get());
  }

  @Test
  void threadsThatKeepTakingTurnsSoonStopEarningABias() throws Exception {
    for (int turn = 0; turn < 100; turn++) {
      use(10_000);
      assertTrue(Thread.ofPlatform().start(() -> use(1)).join(WAIT));
    }
    assertEquals(3, fences.get(), "at streaks of 256, 1024 and 4096");
  }

  @Test
  void withNoFenceItStillExcludes() throws Exception {
    BiasedLock plain = new BiasedLock(null);
    Runnable count =
        () -> {
          for (int i = 0; i < 200_000; i++) {
            plain.lock();
            unguardedCount++;
            plain.unlock();
          }
        };
    List<Thread> threads =
        Stream.generate(() -> Thread.ofPlatform().start(count)).limit(3).toList();
    for (Thread thread : threads) {
      assertTrue(thread.join(WAIT));
    }
    assertEquals(600_000, unguardedCount);
  }

  private void use(int times) {
    for (int i = 0; i < times; i++) {
      lock.lock();
      lock.unlock();
    }
  }
}
