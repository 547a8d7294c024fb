package dev.verbena.testkit.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbena.core.Connection;
import java.util.function.LongPredicate;

/** Streams of requests. */
final class Traffic {
  private Traffic() {}

  /**
   * Posts requests 0, 1, ... as fast as the queue takes them, and checks that all succeed in order.
   */
  static void pump(End end, Connection connection, long count, LongPredicate post)
      throws InterruptedException {
    long[] completed = {0};
    long posted = 0;
    while (completed[0] < count) {
      while (posted < count && post.test(posted)) {
        posted++;
      }
      end.await(
          connection.sendCompletions(),
          completion -> {
            completion.check();
            assertEquals(completed[0]++, completion.id());
          });
    }
  }
}
