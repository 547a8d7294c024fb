package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_ATOMIC;
import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Operation.READ;
import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.SEND;
import static dev.verbena.core.Operation.WRITE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Capability;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Requests take effect in the order of posting, whatever their kind, size and memory. */
abstract class OrderingTests extends Topic {
  private static final List<Memory> MEMORIES = List.of(Memory.ALLOCATED, Memory.SHARED_ARENA);

  @Check
  void aWriteHasLandedWhenALaterSendArrives() throws Exception {
    connect();
    int size = large();
    Region source = near.filled(size, 1);
    for (Memory memory : MEMORIES) {
      RemoteRegion target = far.ask(end -> memory.make(end, size, REMOTE_WRITE).remote());
      far.receive(1, 8);
      Pending<?> checked =
          far.start(
              end -> {
                MemorySegment expected = Bytes.pattern(1, size);
                end.expect(1, RECEIVE, 0);
                // The tail first: a write that is still under way would outrun a check from the
                // front.
                Bytes.assertBytes(expected.asSlice(size - 8), end.memory(target).asSlice(size - 8));
                Bytes.assertBytes(expected, end.memory(target));
              });
      assertTrue(near.work(1).data(source).write(target, 0));
      assertTrue(near.work(2).send());
      near.expect(1, WRITE, size);
      near.expect(2, SEND, 0);
      checked.join();
    }
  }

  @Check
  void aWriteDoesNotOvertakeASend() throws Exception {
    sendThenWrite(true);
  }

  @Check
  void aWriteDoesNotOvertakeASendThatWaitsForItsReceive() throws Exception {
    need(Capability.RECEIVER_NOT_READY_RETRY);
    sendThenWrite(false);
  }

  @Check
  void aReadSeesEarlierWritesInTheirOrder() throws Exception {
    connect();
    int size = large();
    for (Memory memory : MEMORIES) {
      RemoteRegion target =
          far.ask(end -> memory.make(end, size, REMOTE_READ, REMOTE_WRITE).remote());
      Region back = near.allocate(16);
      assertTrue(near.work(1).data(memory.filled(near, size, 1)).write(target, 0));
      assertTrue(near.work(2).data(near.filled(8, 2)).write(target, size - 8));
      assertTrue(near.work(3).data(back).read(target, size - 16));
      near.expect(1, WRITE, size);
      near.expect(2, WRITE, 8);
      near.expect(3, READ, 16);
      Bytes.assertBytes(Bytes.pattern(1, size).asSlice(size - 16, 8), back.memory().asSlice(0, 8));
      Bytes.assertPattern(2, back.memory().asSlice(8));
    }
  }

  @Check
  void aReadSeesAnEarlierSend() throws Exception {
    connect();
    for (int size : List.of(8, large())) {
      RemoteRegion buffer = far.allocate(size, REMOTE_READ);
      far.run(end -> assertTrue(end.connection().receive(1, end.region(buffer))));
      Region back = near.allocate(size);
      assertTrue(near.work(1).data(near.filled(size, 1)).send());
      assertTrue(near.work(2).data(back).read(buffer, 0));
      near.expect(1, SEND, size);
      near.expect(2, READ, size);
      Bytes.assertPattern(1, back.memory());
    }
  }

  @Check
  void aFencedSendCarriesWhatAnEarlierReadFetched() throws Exception {
    connect();
    int size = large();
    for (Memory memory : MEMORIES) {
      RemoteRegion source = far.ask(end -> memory.filled(end, size, 1, REMOTE_READ).remote());
      RemoteRegion buffer = far.receive(1, size);
      Region relay = near.allocate(size);
      assertTrue(near.work(1).data(relay).batched().read(source, 0));
      assertTrue(near.work(2).data(relay).fenced().send());
      near.expect(1, READ, size);
      near.expect(2, SEND, size);
      far.run(
          end -> {
            end.expect(1, RECEIVE, size);
            Bytes.assertPattern(1, end.memory(buffer));
          });
    }
  }

  @Check
  void aFencedWriteDoesNotDisturbAnEarlierRead() throws Exception {
    connect();
    int size = large();
    for (Memory memory : MEMORIES) {
      RemoteRegion shared =
          far.ask(end -> memory.filled(end, size, 1, REMOTE_READ, REMOTE_WRITE).remote());
      Region back = near.allocate(size);
      Region update = near.filled(8, 2);
      assertTrue(near.work(1).data(back).batched().read(shared, 0));
      assertTrue(near.work(2).data(update).fenced().write(shared, size - 8));
      near.expect(1, READ, size);
      near.expect(2, WRITE, 8);
      Bytes.assertPattern(1, back.memory());
    }
  }

  @Check
  void aFencedWriteCarriesWhatAnEarlierAtomicFound() throws Exception {
    need(Capability.ATOMICS);
    connect();
    for (Memory memory : MEMORIES) {
      RemoteRegion words =
          far.ask(end -> memory.make(end, 16, REMOTE_WRITE, REMOTE_ATOMIC).remote());
      Region found = near.allocate(8);
      Region start = near.allocate(8);
      start.memory().set(JAVA_LONG, 0, 40);
      assertTrue(near.work(1).data(start).unsignalled().batched().write(words, 0));
      assertTrue(near.work(2).data(found).unsignalled().batched().fetchAndAdd(words, 0, 2));
      assertTrue(near.work(3).data(found).unsignalled().fenced().write(words, 8));
      settle();
      assertArrayEquals(new long[] {42, 40}, far.ask(end -> end.memory(words).toArray(JAVA_LONG)));
    }
  }

  /** Both go to the same bytes, so the later one must be what stays. */
  private void sendThenWrite(boolean receivePosted) throws Exception {
    connect();
    for (int size : List.of(8, large())) {
      RemoteRegion target = far.allocate(size, REMOTE_WRITE);
      FarEnd.Step post = end -> assertTrue(end.connection().receive(1, end.region(target)));
      if (receivePosted) {
        far.run(post);
      }
      Region update = near.filled(8, 2);
      assertTrue(near.work(1).data(near.filled(size, 1)).send());
      assertTrue(near.work(2).data(update).write(target, size - 8));
      if (!receivePosted) {
        far.run(End::assertQuiet);
        far.run(post);
      }
      near.expect(1, SEND, size);
      near.expect(2, WRITE, 8);
      settle();
      far.run(
          end -> {
            end.expect(1, RECEIVE, size);
            Bytes.assertPattern(1, end.memory(target).asSlice(0, size - 8));
            Bytes.assertPattern(2, end.memory(target).asSlice(size - 8));
          });
    }
  }
}
