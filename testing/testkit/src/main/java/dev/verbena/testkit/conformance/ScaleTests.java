package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_WRITE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.util.List;

/** What a device costs its process over a long life. */
abstract class ScaleTests extends Topic {
  private static final int BATCH = 250;

  @Check(Place.TWO_PROCESSES)
  void tenThousandConnectionsComeAndGoAndLeaveNothing() throws Exception {
    int count = scaled(10_000, 40);
    churn(10);
    // The devices stay open, so what a connection leaks cannot be swept up by their close.
    Footprint before = Footprint.now();
    far.run(end -> end.keep(Footprint.now()));
    for (int done = 0; done < count; done += BATCH) {
      churn(Math.min(BATCH, count - done));
    }
    before.assertRestored(near.patience());
    far.run(end -> end.kept(Footprint.class).assertRestored(end.patience()));
  }

  @Check(Place.TWO_PROCESSES)
  void aThousandConnectionsWorkWithNoThreadEach() throws Exception {
    int count = scaled(1000, 40);
    FarEnd.Query<Integer> threads = _ -> ManagementFactory.getThreadMXBean().getThreadCount();
    int nearBefore = threads.ask(near);
    int farBefore = far.ask(threads);
    FarEnd.Step makeQueue = end -> end.keep(end.device().newCompletionQueue(4 * count));
    makeQueue.take(near);
    far.run(makeQueue);
    for (int i = 0; i < count; i++) {
      connect(
          (end, options) ->
              options.sendDepth(2).receiveDepth(2).completions(end.kept(CompletionQueue.class)));
    }
    RemoteRegion inbox =
        far.ask(
            end -> {
              Region region = end.allocate(8L * count);
              for (int i = 0; i < count; i++) {
                assertTrue(end.connections().get(i).receive(i, region, 8L * i, 8));
              }
              return region.remote();
            });
    Region numbers = Traffic.numbers(near, count);
    for (int i = 0; i < count; i++) {
      assertTrue(near.connections().get(i).work(i).data(numbers, 8L * i, 8).send());
    }
    FarEnd.Step completeAll =
        end -> {
          for (int i = 0; i < count; i++) {
            Done done = end.next();
            assertSame(
                end.connections().get((int) done.id()),
                done.assertStatus(done.id(), Status.SUCCESS).connection());
          }
        };
    completeAll.take(near);
    far.run(completeAll);
    assertArrayEquals(
        numbers.memory().toArray(JAVA_LONG), far.ask(end -> end.memory(inbox).toArray(JAVA_LONG)));
    int added = Math.max(threads.ask(near) - nearBefore, far.ask(threads) - farBefore);
    assertTrue(added < 20, () -> count + " connections took " + added + " threads");
  }

  @Check(Place.TWO_PROCESSES)
  void totalsStayRightPastFourGibibytes() throws Exception {
    assumeTrue(subject.workScale() >= 1, "The device is too slow to move 4 GiB");
    Connection connection = connect((_, options) -> options.sendDepth(8));
    int count = 4100;
    RemoteRegion target = far.allocate(MIB, REMOTE_WRITE);
    List<Region> sources = List.of(near.filled(MIB, 1), near.filled(MIB, 2));
    Traffic.pump(
        near,
        connection,
        count,
        id -> near.work(id).data(sources.get(id == count - 1 ? 1 : 0)).write(target, 0));
    settle();
    far.run(end -> Bytes.assertPattern(2, end.memory(target)));
    assertEquals((long) count * MIB, connection.count(Counter.BYTES_WRITTEN));
  }

  @Check(Place.TWO_PROCESSES)
  void noSignalHandlerIsInstalled() throws Exception {
    assumeTrue(SignalHandlers.readable(), "Signal handlers are read on Linux alone");
    connect();
    settle();
    far.run(_ -> assertEquals(ChildHost.handlersAtStart(), SignalHandlers.now()));
  }

  private void churn(int count) throws Exception {
    InetSocketAddress address = farAddress();
    Pending<?> served =
        far.start(
            end -> {
              for (int i = 0; i < count; i++) {
                try (Connection connection = end.listener().accept(end.options())) {
                  assertTrue(connection.awaitDisconnect(end.patience()));
                } catch (RdmaException e) {
                  // The peer may be gone before this end has heard that the connection was
                  // established.
                  assertNotEquals(Reason.TIMED_OUT, e.reason(), e::getMessage);
                }
              }
            });
    for (int i = 0; i < count; i++) {
      near.device().connect(address, near.options()).close();
    }
    served.join();
  }
}
