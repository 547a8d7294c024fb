package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.SEND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.Connection.State;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Sharing and splitting completion queues, and what handlers may do. */
abstract class CompletionQueueTests extends Topic {
  @Check
  void connectionsShareAQueueThatIsExactlyLargeEnough() throws Exception {
    CompletionQueue queue = near.device().newCompletionQueue(3 * 40);
    assertEquals(120, queue.capacity());
    for (int i = 0; i < 3; i++) {
      Connection connection =
          connect(
              (_, options) -> options.completions(queue).sendDepth(30).receiveDepth(10),
              Tuning.NONE);
      connection.attach(i);
    }
    RemoteRegion source = far.allocate(8, REMOTE_READ);
    Region buffer = near.allocate(8);
    for (Connection connection : near.connections()) {
      for (int id = 0; id < 40; id++) {
        assertTrue(
            id < 30
                ? connection.work(id).data(buffer).read(source, 0)
                : connection.receive(id, buffer));
      }
      connection.disconnect();
      assertTrue(connection.awaitDisconnect(near.patience()));
    }
    List<Done> all = End.drain(queue);
    for (Integer i : List.of(0, 1, 2)) {
      List<Done> own =
          all.stream().filter(done -> i.equals(done.connection().attachment())).toList();
      assertEquals(LongStream.range(0, 30).boxed().toList(), ids(sends(own)));
      assertFlushed(receives(own), LongStream.range(30, 40).toArray());
    }
  }

  @Check(Place.ONE_PROCESS)
  void aConnectionThatCouldOverflowItsQueueIsRefusedAtSetup() {
    Device device = near.device();
    ConnectionOptions options =
        near.options().completions(device.newCompletionQueue(15)).sendDepth(4).receiveDepth(4);
    Connection first = device.newConnection(options);
    assertMentions(15, assertFails(Reason.LIMIT_EXCEEDED, () -> device.newConnection(options)));
    device.newConnection(options.receiveDepth(3));
    first.close();
    assertEquals(State.NEW, device.newConnection(options).state());
  }

  @Check(Place.ONE_PROCESS)
  void flushesThatNobodyPolledSurviveTheReuseOfTheirRoom() {
    CompletionQueue queue = near.device().newCompletionQueue(5);
    for (long id = 0; id < 20; id += 4) {
      try (Connection connection =
          near.device()
              .newConnection(near.options().completions(queue).sendDepth(1).receiveDepth(4))) {
        LongStream.range(id, id + 4)
            .forEach(each -> assertTrue(connection.receiveWork(each).post()));
      }
    }
    assertEquals(
        LongStream.range(0, 20).boxed().toList(), ids(End.drain(queue)).stream().sorted().toList());
  }

  @Check
  void sendsAndReceivesCanCompleteInQueuesOfTheirOwn() throws Exception {
    Connection connection =
        connect(
            (end, options) ->
                options.sendCompletions(end.device().newCompletionQueue(options.sendDepth())));
    assertThrows(IllegalStateException.class, connection::completions);
    far.receive(2, 8);
    assertTrue(near.work(1).send());
    near.next(connection.sendCompletions()).assertSucceeded(1, SEND, 0);
    assertEquals(List.of(), End.drain(connection.receiveCompletions()));
    far.run(
        end -> {
          assertEquals(List.of(), End.drain(end.connection().sendCompletions()));
          end.next(end.connection().receiveCompletions()).assertSucceeded(2, RECEIVE, 0);
        });
  }

  @Check
  void aBusyConnectionDoesNotStarveAnotherOnItsQueue() throws Exception {
    CompletionQueue queue = near.device().newCompletionQueue(512);
    Connection busy = connect((_, options) -> options.completions(queue), Tuning.NONE);
    Connection modest = connect((_, options) -> options.completions(queue), Tuning.NONE);
    RemoteRegion source = far.allocate(8, REMOTE_READ);
    Region buffer = near.allocate(8);
    assertTrue(modest.work(-1).data(buffer).read(source, 0));
    near.until(
        "the modest connection has its turn",
        () -> {
          while (busy.work(0).data(buffer).read(source, 0)) {
            Thread.onSpinWait();
          }
          boolean[] seen = {false};
          queue.poll(completion -> seen[0] |= completion.id() == -1);
          return seen[0];
        });
  }

  @Check(Place.ONE_PROCESS)
  void aPollHandsOverNoMoreThanAsked() {
    CompletionQueue queue = flushed(5);
    List<Done> taken = new ArrayList<>();
    assertEquals(2, queue.poll(2, completion -> taken.add(Done.of(completion))));
    assertFlushed(taken, 0, 1);
    assertFlushed(End.drain(queue), 2, 3, 4);
  }

  @Check(Place.ONE_PROCESS)
  void aHandlerThatThrowsLeavesLaterCompletionsQueued() {
    CompletionQueue queue = flushed(3);
    assertFails(Reason.REQUEST_FAILED, () -> queue.poll(Completion::check));
    assertFlushed(End.drain(queue), 1, 2);
  }

  @Check
  void aHandlerMayPostIntoThePlaceThatJustFreed() throws Exception {
    Connection connection = connect((_, options) -> options.sendDepth(1));
    RemoteRegion source = far.allocate(8, REMOTE_READ);
    Region buffer = near.allocate(8);
    assertTrue(near.work(0).data(buffer).read(source, 0));
    for (int completed = 0; completed < 20; ) {
      completed +=
          near.await(
              connection.completions(),
              completion -> {
                completion.check();
                assertTrue(
                    completion.id() == 20
                        || near.work(completion.id() + 1).data(buffer).read(source, 0));
              });
    }
  }

  @Check
  void aHandlerMayCloseItsConnection() throws Exception {
    Connection connection = connect();
    near.receive(1, 8);
    near.receive(2, 8);
    far.run(end -> assertTrue(end.work(1).send()));
    assertEquals(
        1,
        connection
            .completions()
            .await(near.patience(), 1, completion -> completion.connection().close()));
    assertFlushed(near.awaitEnd(), 2);
  }

  private CompletionQueue flushed(int receives) {
    try (Connection connection = near.device().newConnection(near.options())) {
      for (int id = 0; id < receives; id++) {
        assertTrue(connection.receiveWork(id).post());
      }
      return connection.completions();
    }
  }
}
