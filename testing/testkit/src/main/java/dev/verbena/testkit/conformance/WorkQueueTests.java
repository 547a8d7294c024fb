package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Operation.READ;
import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.SEND;
import static dev.verbena.core.Operation.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import java.util.List;

/** Batches, unsignalled requests and full queues. */
abstract class WorkQueueTests extends Topic {
  private static final int DEPTH = 5;
  private static final Tuning SHALLOW =
      (_, options) -> options.sendDepth(DEPTH).receiveDepth(DEPTH);

  @Check
  void aFullSendQueueTakesNothingUntilItIsPolled() throws Exception {
    Connection connection = connect(SHALLOW);
    RemoteRegion target = far.allocate(16, REMOTE_WRITE);
    Region source = near.filled(8, 1);
    for (int round = 1; round <= 3; round++) {
      for (int id = 0; id < DEPTH; id++) {
        assertTrue(near.work(id).data(source).write(target, 0));
      }
      assertFalse(near.work(99).data(source).write(target, 8));
      assertEquals(round, connection.count(Counter.SEND_QUEUE_FULL));
      for (int id = 0; id < DEPTH; id++) {
        near.expect(id, WRITE, 8);
      }
    }
    settle();
    far.run(end -> Bytes.assertOnly(1, end.memory(target), 0, 8));
  }

  @Check
  void aFullReceiveQueueTakesNothingUntilItIsPolled() throws Exception {
    Connection connection = connect(SHALLOW);
    Region buffer = near.allocate(8);
    for (int id = 0; id < DEPTH; id++) {
      assertTrue(connection.receive(id, buffer));
    }
    assertFalse(connection.receive(99, buffer));
    far.run(end -> assertTrue(end.work(1).send()));
    near.expect(0, RECEIVE, 0);
    assertTrue(connection.receive(5, buffer));
    assertFalse(connection.receive(99, buffer));
    connection.disconnect();
    assertFlushed(near.awaitEnd(), 1, 2, 3, 4, 5);
  }

  @Check
  void queuesOneDeepKeepWorking() throws Exception {
    connect((_, options) -> options.sendDepth(1).receiveDepth(1));
    for (int round = 0; round < 5; round++) {
      long id = round;
      far.receive(id, 8);
      assertTrue(near.work(id).send());
      assertFalse(near.work(99).send());
      near.expect(id, SEND, 0);
      far.run(end -> end.expect(id, RECEIVE, 0));
    }
  }

  @Check
  void aBatchLeavesAtSubmit() throws Exception {
    Connection connection = connect();
    postBatchedReceives(3);
    for (int id = 0; id < 3; id++) {
      assertTrue(near.work(id).batched().send());
    }
    connection.submit();
    connection.submit();
    expectReceives(3);
  }

  @Check
  void aBatchLeavesWithTheNextRequestThatIsNotBatched() throws Exception {
    connect();
    far.run(
        end ->
            assertTrue(
                end.connection().receiveWork(0).batched().post()
                    && end.connection().receiveWork(1).post()));
    assertTrue(near.work(0).batched().send());
    assertTrue(near.work(1).send());
    expectReceives(2);
  }

  @Check
  void aBatchLeavesWhenARequestIsRefused() throws Exception {
    connect(SHALLOW);
    far.run(
        end -> {
          for (int id = 0; id <= DEPTH; id++) {
            assertEquals(id < DEPTH, end.connection().receiveWork(id).batched().post());
          }
        });
    for (int id = 0; id <= DEPTH; id++) {
      assertEquals(id < DEPTH, near.work(id).batched().send());
    }
    expectReceives(DEPTH);
  }

  @Check
  void aBatchThatNeverLeftStillCompletesOnce() throws Exception {
    Connection connection = connect();
    assertTrue(connection.receiveWork(1).batched().post());
    far.receive(1, 8);
    assertTrue(near.work(2).batched().send());
    connection.disconnect();
    List<Done> left = near.awaitEnd();
    assertFlushed(receives(left), 1);
    assertEquals(List.of(2L), ids(sends(left)));
  }

  @Check
  void unsignalledRequestsWorkInSilence() throws Exception {
    connect();
    RemoteRegion target = far.allocate(100, REMOTE_READ, REMOTE_WRITE);
    far.receive(1, 8);
    Region back = near.allocate(100);
    assertTrue(near.work(1).data(near.filled(100, 1)).unsignalled().write(target, 0));
    assertTrue(near.work(2).unsignalled().send());
    assertTrue(near.work(3).data(back).unsignalled().read(target, 0));
    assertTrue(near.work(4).data(near.allocate(1)).read(target, 0));
    near.expect(4, READ, 1);
    Bytes.assertPattern(1, back.memory());
    far.run(end -> end.expect(1, RECEIVE, 0));
    near.connection().disconnect();
    assertEquals(List.of(), near.awaitEnd());
  }

  @Check
  void aQueueOfOnlyUnsignalledRequestsFreesUpByPolling() throws Exception {
    Connection connection = connect(SHALLOW);
    int count = 20 * DEPTH;
    RemoteRegion target = far.allocate(8L * count, REMOTE_WRITE);
    Region source = near.filled(8L * count, 1);
    for (int i = 0; i < count; i++) {
      long offset = 8L * i;
      near.until(
          "the queue has room",
          () -> {
            connection.completions().poll(completion -> fail("Unexpected: " + Done.of(completion)));
            return near.work(offset).data(source, offset, 8).unsignalled().write(target, offset);
          });
    }
    far.run(
        end ->
            end.until(
                "all have landed",
                () -> Bytes.pattern(1, 8L * count).mismatch(end.memory(target)) < 0));
  }

  @Check
  void requestsPostedAfterTheEndAreFlushedEvenIfUnsignalled() throws Exception {
    Connection connection = connect();
    RemoteRegion target = far.allocate(8, REMOTE_WRITE);
    connection.disconnect();
    assertEquals(List.of(), near.awaitEnd());
    assertTrue(near.work(1).unsignalled().send());
    assertTrue(near.work(2).data(near.filled(8, 1)).write(target, 0));
    assertEquals(SEND, near.next().assertStatus(1, Status.FLUSHED).operation());
    assertEquals(WRITE, near.next().assertStatus(2, Status.FLUSHED).operation());
    near.receive(3, 8);
    assertEquals(RECEIVE, near.next().assertStatus(3, Status.FLUSHED).operation());
    far.run(end -> Bytes.assertZero(end.memory(target)));
  }

  private void postBatchedReceives(int count) throws Exception {
    far.run(
        end -> {
          for (int id = 0; id < count; id++) {
            assertTrue(end.connection().receiveWork(id).batched().post());
          }
          end.connection().submitReceives();
        });
  }

  /** The near end does not poll meanwhile, so it is not a poll that starts its batch. */
  private void expectReceives(int count) throws Exception {
    far.run(
        end -> {
          for (int id = 0; id < count; id++) {
            end.expect(id, RECEIVE, 0);
          }
        });
  }
}
