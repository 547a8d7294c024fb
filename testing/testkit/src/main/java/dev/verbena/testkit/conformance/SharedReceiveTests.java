package dev.verbena.testkit.conformance;

import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.SEND;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Capability;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.Connection.State;
import dev.verbena.core.Event;
import dev.verbena.core.EventQueue;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.SharedReceiveQueue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;

/** One queue of receives, at the far end, for several connections. */
abstract class SharedReceiveTests extends Topic {
  private static final int DEPTH = 8;
  private static final int SLOT = 64;
  private static final Tuning SHARING =
      (end, options) -> options.sharedReceives(end.kept(SharedReceiveQueue.class));

  @BeforeEach
  void makeQueue() throws Exception {
    need(Capability.SHARED_RECEIVE_QUEUES);
    far.run(
        end -> {
          end.keep(end.device().domain().newSharedReceiveQueue(DEPTH, 1));
          end.keep(end.allocate(DEPTH * SLOT));
        });
  }

  @Check
  void receivesAreTakenInOrderAndCompleteWhereTheyWereUsed() throws Exception {
    List<Connection> senders =
        List.of(connect(Tuning.NONE, SHARING), connect(Tuning.NONE, SHARING));
    post(0, 4);
    for (int id = 0; id < 4; id++) {
      int slot = id;
      int sender = id % 2;
      assertTrue(senders.get(sender).work(id).data(near.filled(SLOT, id)).send());
      far.run(
          end -> {
            Connection receiver = end.connections().get(sender);
            assertSame(
                receiver,
                end.next(receiver.completions()).assertSucceeded(slot, RECEIVE, SLOT).connection());
            Bytes.assertPattern(
                slot, end.kept(Region.class).memory().asSlice((long) slot * SLOT, SLOT));
          });
    }
  }

  @Check
  void aFullQueueTakesNothingUntilItIsPolled() throws Exception {
    connect(Tuning.NONE, SHARING);
    post(0, DEPTH);
    far.run(
        end -> {
          assertEquals(DEPTH, end.kept(SharedReceiveQueue.class).depth());
          assertFalse(end.kept(SharedReceiveQueue.class).receiveWork(99).post());
          assertThrows(IllegalStateException.class, () -> end.connection().receiveWork(99));
        });
    deliver(0);
    post(DEPTH, 1);
  }

  @Check
  void anEarlyMessageWaitsForASharedReceive() throws Exception {
    need(Capability.RECEIVER_NOT_READY_RETRY);
    connect(Tuning.NONE, SHARING);
    assertTrue(near.work(1).data(near.filled(SLOT, 1)).send());
    far.run(End::assertQuiet);
    post(0, 1);
    near.expect(1, SEND, SLOT);
    far.run(end -> end.expect(0, RECEIVE, SLOT));
  }

  @Check
  void aConnectionThatEndsLeavesTheRestForTheOthers() throws Exception {
    connect(Tuning.NONE, SHARING);
    post(0, 3);
    deliver(0);
    near.connection().disconnect();
    far.run(
        end -> {
          assertFlushed(end.awaitEnd());
          end.connection().close();
        });
    connect(Tuning.NONE, SHARING);
    deliver(1);
    deliver(2);
  }

  @Check
  void theLowMarkGivesOneEvent() throws Exception {
    connect(Tuning.NONE, SHARING);
    post(0, 5);
    far.run(
        end -> {
          end.keep(end.device().newEventQueue(8));
          end.kept(SharedReceiveQueue.class).notifyBelow(4);
        });
    FarEnd.Step noEvent =
        end -> assertEquals(Optional.empty(), end.kept(EventQueue.class).await(MOMENT));
    deliver(0);
    far.run(noEvent);
    deliver(1);
    far.run(
        end -> {
          Event event = end.kept(EventQueue.class).await(end.patience()).orElseThrow();
          assertEquals(Event.Kind.RECEIVES_LOW, event.kind());
          assertEquals(Optional.of(end.kept(SharedReceiveQueue.class)), event.sharedReceiveQueue());
        });
    deliver(2);
    far.run(noEvent);
  }

  @Check
  void closingTheQueueClosesItsConnectionsAndDropsItsReceives() throws Exception {
    connect(Tuning.NONE, SHARING);
    post(0, 2);
    far.run(
        end -> {
          SharedReceiveQueue queue = end.kept(SharedReceiveQueue.class);
          queue.close();
          assertEquals(State.CLOSED, end.connection().state());
          assertFlushed(end.awaitEnd());
          assertFails(Reason.CLOSED, () -> queue.receiveWork(1).post());
        });
    assertFlushed(near.awaitEnd());
  }

  @Check
  void connectionsThatSendAtOnceLoseAndRepeatNothing() throws Exception {
    need(Capability.RECEIVER_NOT_READY_RETRY);
    int each = scaled(1000, 30);
    far.run(end -> end.keep(end.device().newCompletionQueue(DEPTH + 3)));
    List<Pending<Boolean>> senders = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      connect(
          Tuning.NONE,
          (end, options) ->
              SHARING
                  .apply(end, options)
                  .sendDepth(1)
                  .completions(end.kept(CompletionQueue.class)));
    }
    post(0, DEPTH);
    Region numbers = Traffic.numbers(near, each);
    for (Connection connection : near.connections()) {
      senders.add(
          near.beside(
              () -> {
                Traffic.pump(
                    near, connection, each, i -> connection.work(i).data(numbers, 8 * i, 8).send());
                return true;
              }));
    }
    far.run(
        end -> {
          Region slots = end.kept(Region.class);
          SharedReceiveQueue queue = end.kept(SharedReceiveQueue.class);
          Map<Connection, Long> counts = new HashMap<>();
          for (int taken = 0; taken < 3 * each; ) {
            taken +=
                end.await(
                    end.kept(CompletionQueue.class),
                    completion -> {
                      completion.check();
                      long offset = completion.id() * SLOT;
                      assertEquals(
                          counts.merge(completion.connection(), 1L, Long::sum) - 1,
                          slots.memory().get(JAVA_LONG, offset));
                      assertTrue(queue.receive(completion.id(), slots, offset, SLOT));
                    });
          }
        });
    for (Pending<Boolean> sender : senders) {
      sender.join();
    }
  }

  private void post(int firstId, int count) throws Exception {
    far.run(
        end -> {
          SharedReceiveQueue queue = end.kept(SharedReceiveQueue.class);
          for (long id = firstId; id < firstId + count; id++) {
            assertTrue(
                queue
                    .receiveWork(id)
                    .data(end.kept(Region.class), id % DEPTH * SLOT, SLOT)
                    .batched()
                    .post());
          }
          queue.submitReceives();
        });
  }

  private void deliver(long receiveId) throws Exception {
    assertTrue(near.work(1).send());
    near.expect(1, SEND, 0);
    far.run(end -> end.expect(receiveId, RECEIVE, 0));
  }
}
