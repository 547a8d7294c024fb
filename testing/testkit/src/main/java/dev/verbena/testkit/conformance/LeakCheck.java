package dev.verbena.testkit.conformance;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a test leaves its process as it found it.
 *
 * <p>The library keeps a few threads and a selector for half a second after their last use. Waiting
 * for them after every test would take most of the suite's time, so a test may leave that much, and
 * {@link #finish} checks that it all goes in the end.
 */
final class LeakCheck {
  private static final String TIMERS = "thread verbena-timers";
  private static final Map<String, Long> KEPT_WHILE_IDLE =
      Map.of(
          TIMERS,
          1L,
          "thread verbena-worker",
          16L,
          "descriptor anon_inode:[eventpoll]",
          1L,
          "descriptor anon_inode:[eventfd]",
          1L);
  private static final Duration TIME_TO_REST = Duration.ofSeconds(2);

  private static @Nullable Footprint atRest;

  private final Footprint allowed;

  private LeakCheck(Footprint allowed) {
    this.allowed = allowed;
  }

  /** Call it before a test opens anything. */
  static synchronized LeakCheck begin() throws InterruptedException {
    Footprint before = Footprint.now();
    if (atRest == null) {
      long start = System.nanoTime();
      while (before.has(TIMERS) && System.nanoTime() - start < TIME_TO_REST.toNanos()) {
        Thread.sleep(20);
        before = Footprint.now();
      }
      atRest = before;
    }
    return new LeakCheck(before.orAtLeast(atRest, KEPT_WHILE_IDLE));
  }

  /** Call it once the test has closed everything. */
  void end(Duration patience) throws InterruptedException {
    allowed.assertRestored(patience);
  }

  /** Fails unless what the tests since the last call were allowed to leave has gone too. */
  static synchronized boolean finish(Duration patience) throws InterruptedException {
    Footprint expected = atRest;
    atRest = null;
    if (expected != null) {
      expected.assertRestored(patience, KEPT_WHILE_IDLE::containsKey);
    }
    return true;
  }
}
