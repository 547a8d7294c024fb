package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.SEND;
import static dev.verbena.core.Operation.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.Limit;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** Sends and receives. */
abstract class SendTests extends Topic {
  @Check
  void messagesOfEverySizeArriveWhole() throws Exception {
    connect();
    Region source = near.filled(large(), 1);
    for (int size : sizes()) {
      RemoteRegion buffer =
          far.ask(
              end -> {
                Region region = end.allocate(size + 16);
                assertTrue(end.connection().receive(size, region, 3, size + 5));
                return region.remote();
              });
      assertTrue(near.work(size).data(source, 0, size).send());
      near.expect(size, SEND, size);
      far.run(
          end -> {
            assertEquals(Optional.empty(), end.expect(size, RECEIVE, size).immediate());
            Bytes.assertOnly(1, end.memory(buffer), 3, size);
          });
    }
  }

  @Check
  void theAcceptingEndSendsToo() throws Exception {
    Connection connection = connect();
    Region buffer = near.receive(Long.MIN_VALUE, 100);
    far.run(
        end -> {
          assertTrue(end.work(Long.MAX_VALUE).data(end.filled(100, 1)).send());
          end.expect(Long.MAX_VALUE, SEND, 100);
        });
    assertSame(connection, near.expect(Long.MIN_VALUE, RECEIVE, 100).connection());
    Bytes.assertPattern(1, buffer.memory());
  }

  @Check
  void aMessageWithNoDataFitsAReceiveWithNone() throws Exception {
    connect();
    far.run(end -> assertTrue(end.connection().receiveWork(2).post()));
    assertTrue(near.work(1).send());
    near.expect(1, SEND, 0);
    far.run(end -> end.expect(2, RECEIVE, 0));
  }

  @Check
  void immediateDataArrivesWithItsMessageAlone() throws Exception {
    need(Capability.IMMEDIATE_DATA);
    connect();
    Region source = near.filled(large(), 1);
    for (int size : List.of(0, 9, 5000, large())) {
      int immediate = size == 9 ? 0 : 0x8102_0304 + size;
      RemoteRegion buffer = far.receive(1, size + 1);
      far.receive(2, 1);
      assertTrue(near.work(1).data(source, 0, size).sendWithImmediate(immediate));
      assertTrue(near.work(2).send());
      near.expect(1, SEND, size);
      near.expect(2, SEND, 0);
      far.run(
          end -> {
            assertEquals(Optional.of(immediate), end.expect(1, RECEIVE, size).immediate());
            assertEquals(Optional.empty(), end.expect(2, RECEIVE, 0).immediate());
            Bytes.assertOnly(1, end.memory(buffer), 0, size);
          });
    }
  }

  @Check
  void piecesAreGatheredAndScatteredInOrder() throws Exception {
    assumeTrue(upTo(3, Limit.PIECES) == 3, "The device takes fewer than 3 pieces");
    connect((_, options) -> options.maxPieces(3));
    for (int unit : List.of(3, 700, large() / 8)) {
      Region first = near.filled(4L * unit, 1);
      Region second = near.filled(2L * unit, 2);
      RemoteRegion buffer =
          far.ask(
              end -> {
                Region region = end.allocate(10L * unit);
                assertTrue(
                    end.connection()
                        .receiveWork(1)
                        .data(region, 8L * unit, 2L * unit)
                        .data(region, 0, unit)
                        .data(region, 2L * unit, 5L * unit)
                        .post());
                return region.remote();
              });
      assertTrue(
          near.work(1).data(first, 3L * unit, unit).data(second).data(first, 0, 3L * unit).send());
      near.expect(1, SEND, 6L * unit);
      far.run(
          end -> {
            end.expect(1, RECEIVE, 6L * unit);
            MemorySegment expected = MemorySegment.ofArray(new byte[10 * unit]);
            MemorySegment.copy(Bytes.pattern(1, 4L * unit), 3L * unit, expected, 8L * unit, unit);
            MemorySegment.copy(Bytes.pattern(2, 2L * unit), 0, expected, 9L * unit, unit);
            MemorySegment.copy(Bytes.pattern(2, 2L * unit), unit, expected, 0, unit);
            Bytes.fill(expected.asSlice(2L * unit, 3L * unit), 1);
            Bytes.assertBytes(expected, end.memory(buffer));
          });
    }
  }

  @Check
  void inlineDataIsCopiedDuringThePost() throws Exception {
    int most = upTo(200, Limit.INLINE_SIZE);
    assumeTrue(most > 0, "The device takes no inline data");
    connect((_, options) -> options.maxInline(most));
    for (int size : List.of(0, 1, most / 2, most)) {
      RemoteRegion buffer = far.receive(1, most + 1);
      RemoteRegion target = far.allocate(most + 1, REMOTE_WRITE);
      MemorySegment heap = MemorySegment.ofArray(new byte[size + 2]);
      Bytes.fill(heap.asSlice(2), 1);
      assertTrue(near.work(1).inline(heap, 2, size).batched().write(target, 1));
      Bytes.fill(heap.asSlice(2), 2);
      assertTrue(near.work(2).inline(heap, 2, size).batched().send());
      heap.fill((byte) 0);
      near.connection().submit();
      near.expect(1, WRITE, size);
      near.expect(2, SEND, size);
      far.run(
          end -> {
            end.expect(1, RECEIVE, size);
            Bytes.assertOnly(1, end.memory(target), 1, size);
            Bytes.assertOnly(2, end.memory(buffer), 0, size);
          });
    }
  }

  @Check
  void earlyMessagesWaitForTheirReceives() throws Exception {
    need(Capability.RECEIVER_NOT_READY_RETRY);
    connect();
    List<Integer> sizes = List.of(8, large(), 0, 3000);
    for (int size : sizes) {
      assertTrue(near.work(size).data(near.filled(size + 1, size), 0, size).send());
    }
    far.run(
        end -> {
          end.assertQuiet();
          for (int size : sizes) {
            Region buffer = end.receive(size, size + 1);
            end.expect(size, RECEIVE, size);
            Bytes.assertOnly(size, buffer.memory(), 0, size);
          }
        });
    for (int size : sizes) {
      near.expect(size, SEND, size);
    }
  }

  @Check
  void aSendThatFindsNoReceiveFailsInWordsOnceItsRetriesRunOut() throws Exception {
    for (int retries : List.of(0, 2)) {
      Connection connection = connect((_, options) -> options.receiverNotReadyRetries(retries));
      assertTrue(near.work(1).data(near.allocate(8)).send());
      List<Done> left = near.awaitEnd();
      assertEquals(List.of(1L), ids(left));
      if (subject.refusalsReachTheRequest()) {
        left.getFirst().assertStatus(1, Status.RECEIVER_NOT_READY);
        assertMentions(Status.RECEIVER_NOT_READY.meaning(), connection.failure().orElseThrow());
      }
      far.run(end -> assertFlushed(end.awaitEnd()));
    }
  }

  @Check
  void aSendNeedsNoRetriesWhenItsReceiveIsPosted() throws Exception {
    connect((_, options) -> options.receiverNotReadyRetries(0));
    far.receive(1, 8);
    assertTrue(near.work(1).data(near.allocate(8)).send());
    near.expect(1, SEND, 8);
    far.run(end -> end.expect(1, RECEIVE, 8));
  }
}
