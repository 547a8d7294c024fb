package dev.verbena.roce.cm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.harness.Fuzzer;
import dev.verbena.harness.Seeds;
import dev.verbena.roce.wire.Mad;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The connection manager, on a wire that misbehaves. */
public final class ConnectionManagerTest {
  private static final long LONG_MS = 600_000;

  @Test
  void eachEndHearsEachThingOnce() {
    Seeds.each(
        3000,
        random -> {
          Stage stage = new Stage(random, random.nextDouble(0.2));
          Stage.Diary caller = stage.call(2);
          stage.runFor(LONG_MS);
          assertEquals(1, stage.served.size());
          Stage.Diary callee = stage.served.getFirst();
          CompletableFuture<?> closed = caller.exchange.close(new byte[] {9});
          stage.runFor(LONG_MS);
          assertEquals(List.of("accepted 2"), caller.heard);
          assertEquals("confirmed", callee.heard.getFirst());
          // A disconnect request is tried only so often, so all of its copies can be lost.
          assertTrue(
              List.of("[confirmed, disconnected 9]", "[confirmed]")
                  .contains(callee.heard.toString()));
          assertTrue(closed.isDone() && stage.isQuiet());
        });
  }

  @Test
  void aRejectionGivesItsReason() {
    Seeds.each(
        300,
        random -> {
          Stage stage = new Stage(random, 0.2);
          stage.service = null;
          Stage.Diary caller = stage.call(2);
          stage.runFor(LONG_MS);
          assertEquals(List.of("rejected 8"), caller.heard);
        });
  }

  @Test
  void aQueuePairThatCallsAgainShowsItsOldConnectionToBeStale() {
    Stage stage = new Stage(new SplittableRandom(1), 0);
    stage.call(2);
    stage.runFor(LONG_MS);
    Stage.Diary again = stage.call(2);
    stage.runFor(LONG_MS);
    assertEquals(List.of("rejected 10"), again.heard);
    assertEquals(List.of("confirmed", "lost"), stage.served.getFirst().heard);
    Stage.Diary third = stage.call(2);
    stage.runFor(LONG_MS);
    assertEquals(List.of("accepted 2"), third.heard);
  }

  @Test
  void noMessageMakesItThrow() throws Exception {
    Stage stage = new Stage(new SplittableRandom(1), 0);
    Stage.Diary caller = stage.call(2);
    stage.runFor(LONG_MS);
    var _ = caller.exchange.close(new byte[0]);
    stage.runFor(LONG_MS);
    List<byte[]> samples = new ArrayList<>();
    for (Mad mad : stage.sent) {
      byte[] bytes = new byte[2 + mad.body().limit()];
      bytes[1] = (byte) mad.attribute();
      mad.body().get(bytes, 2, bytes.length - 2);
      samples.add(bytes);
    }
    Fuzzer.run(ConnectionManagerTest.class, 30_000, 250, samples);
  }

  /** Each message follows two bytes: how long to wait and whom it is for, and its kind. */
  public static void fuzzerTestOneInput(byte[] input) {
    Stage stage = new Stage(new SplittableRandom(1), 0);
    stage.call(2);
    for (ByteBuffer rest = ByteBuffer.wrap(input); rest.remaining() > 2; ) {
      int how = rest.get();
      Mad mad = new Mad(rest.get(), 0);
      int length = Math.min(rest.remaining(), mad.body().limit());
      mad.body().put(0, rest, rest.position(), length);
      rest.position(rest.position() + length);
      stage.runFor((how >> 1) & 3);
      stage.deliver(mad, (how & 1) == 0 ? Stage.CALLEE : Stage.CALLER);
    }
    stage.runFor(5000);
  }
}
