package dev.verbena.testkit.conformance;

import static dev.verbena.core.Operation.RECEIVE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Connection;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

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

  /** Returns a region of the longs 0, 1, ... */
  static Region numbers(End end, int count) {
    Region region = end.allocate(8L * count);
    region.memory().copyFrom(MemorySegment.ofArray(LongStream.range(0, count).toArray()));
    return region;
  }

  /** Has the far end answer each message of up to 8 bytes, until the connection ends. */
  static Pending<?> echo(FarEnd far) throws Exception {
    RemoteRegion inbox = far.receive(0, 8);
    return far.start(
        end -> {
          Connection connection = end.connection();
          Region buffer = end.region(inbox);
          Region answer = end.allocate(8);
          boolean[] ended = {false};
          while (!ended[0]) {
            end.await(
                connection.completions(),
                completion -> {
                  if (!completion.succeeded()) {
                    ended[0] = true;
                  } else if (completion.operation() == RECEIVE) {
                    assertTrue(connection.receive(0, buffer));
                    assertTrue(connection.work(1).data(answer).send());
                  }
                });
          }
        });
  }
}
