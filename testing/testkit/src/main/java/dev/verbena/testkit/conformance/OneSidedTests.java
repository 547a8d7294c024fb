package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Access.ZERO_BASED;
import static dev.verbena.core.Operation.READ;
import static dev.verbena.core.Operation.RECEIVE_WRITE;
import static dev.verbena.core.Operation.WRITE;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.core.Capability;
import dev.verbena.core.Completion;
import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.function.Executable;

/**
 * Reads and writes. The far end's application takes no part in them: it neither polls nor waits.
 */
abstract class OneSidedTests extends Topic {
  @Check
  void writesOfEverySizeLandExactlyAndTellThePeerNothing() throws Exception {
    connect();
    far.receive(1, 8);
    Region source = near.filled(large(), 1);
    Map<Integer, RemoteRegion> targets = new HashMap<>();
    for (int size : sizes()) {
      RemoteRegion target = far.allocate(size + 16, REMOTE_WRITE);
      targets.put(size, target);
      assertTrue(near.work(size).data(source, 0, size).write(target, 5));
      near.expect(size, WRITE, size);
    }
    settle();
    far.run(
        end -> {
          targets.forEach((size, target) -> Bytes.assertOnly(1, end.memory(target), 5, size));
          end.assertQuiet();
        });
  }

  @Check
  void readsOfEverySizeFillExactlyAndTellThePeerNothing() throws Exception {
    connect();
    far.receive(1, 8);
    RemoteRegion source = far.filled(large(), 1, REMOTE_READ);
    for (int size : sizes()) {
      Region buffer = near.allocate(size + 16);
      assertTrue(near.work(size).data(buffer, 7, size).read(source, 0));
      near.expect(size, READ, size);
      Bytes.assertOnly(1, buffer.memory(), 7, size);
    }
    far.run(End::assertQuiet);
  }

  @Check
  void aWriteLandsWhileNeitherApplicationPolls() throws Exception {
    connect();
    int size = large();
    RemoteRegion target = far.allocate(size, REMOTE_WRITE);
    assertTrue(near.work(1).data(near.filled(size, 1)).write(target, 0));
    far.run(
        end -> {
          MemorySegment expected = Bytes.pattern(1, size);
          end.until("the write has landed", () -> expected.mismatch(end.memory(target)) < 0);
        });
    near.expect(1, WRITE, size);
  }

  @Check
  void aTargetThatStopsPollingIsStillServed() throws Exception {
    connect();
    RemoteRegion source =
        far.ask(end -> Memory.SHARED_ARENA.filled(end, 100, 1, REMOTE_READ).remote());
    Region buffer = near.allocate(100);
    for (int round = 0; round < 5; round++) {
      far.run(
          end -> {
            for (int i = 0; i < 1000; i++) {
              assertEquals(0, end.connection().completions().poll(Completion::check));
            }
          });
      assertTrue(near.work(round).data(buffer).read(source, 0));
      near.expect(round, READ, 100);
    }
    Bytes.assertPattern(1, buffer.memory());
  }

  @Check
  void theAcceptingEndReadsAndWritesToo() throws Exception {
    connect();
    RemoteRegion shared = near.allocate(5000, REMOTE_READ, REMOTE_WRITE).remote();
    far.run(
        end -> {
          Region back = end.allocate(5000);
          assertTrue(end.work(1).data(end.filled(5000, 1)).write(shared, 0));
          assertTrue(end.work(2).data(back).read(shared, 0));
          end.expect(1, WRITE, 5000);
          end.expect(2, READ, 5000);
          Bytes.assertPattern(1, back.memory());
        });
    Bytes.assertPattern(1, near.memory(shared));
  }

  @Check
  void theLastByteOfARegionIsInReach() throws Exception {
    connect();
    RemoteRegion target = far.allocate(4097, REMOTE_READ, REMOTE_WRITE);
    Region back = near.allocate(1);
    assertTrue(near.work(1).data(near.filled(1, 1)).write(target.address() + 4096, target.key()));
    assertTrue(near.work(2).data(back).read(target.slice(4096, 1), 0));
    near.expect(1, WRITE, 1);
    near.expect(2, READ, 1);
    Bytes.assertPattern(1, back.memory());
    far.run(end -> Bytes.assertOnly(1, end.memory(target), 4096, 1));
  }

  @Check
  void aWriteWithImmediateUsesUpAReceiveAndLeavesItsBufferAlone() throws Exception {
    need(Capability.IMMEDIATE_DATA);
    connect();
    Region source = near.filled(large(), 1);
    for (int size : List.of(0, 8, 5000, large())) {
      RemoteRegion target = far.allocate(size + 2, REMOTE_WRITE);
      RemoteRegion buffer = far.receive(2, 16);
      assertTrue(near.work(1).data(source, 0, size).writeWithImmediate(target, 1, ~size));
      far.run(
          end -> {
            assertEquals(Optional.of(~size), end.expect(2, RECEIVE_WRITE, size).immediate());
            Bytes.assertOnly(1, end.memory(target), 1, size);
            Bytes.assertZero(end.memory(buffer));
          });
      near.expect(1, WRITE, size);
    }
  }

  @Check
  void aWriteGathersAndAReadScatters() throws Exception {
    assumeTrue(upTo(2, Limit.PIECES) == 2, "The device takes only one piece");
    connect((_, options) -> options.maxPieces(2));
    for (int cut : List.of(5, large() / 2)) {
      int size = 2 * cut + 1;
      RemoteRegion target = far.allocate(size, REMOTE_READ, REMOTE_WRITE);
      Region head = near.filled(cut, 1);
      Region tail = near.filled(size - cut, 2);
      assertTrue(near.work(1).data(head).data(tail).write(target, 0));
      near.expect(1, WRITE, size);
      settle();
      far.run(
          end -> {
            Bytes.assertPattern(1, end.memory(target).asSlice(0, cut));
            Bytes.assertPattern(2, end.memory(target).asSlice(cut));
          });
      Region back = near.allocate(size);
      Executable read =
          () ->
              assertTrue(
                  near.work(2)
                      .data(back, size - cut, cut)
                      .data(back, 0, size - cut)
                      .read(target, 0));
      if (near.device().limit(Limit.READ_PIECES) < 2) {
        assertFails(Reason.LIMIT_EXCEEDED, read);
        continue;
      }
      assertDoesNotThrow(read);
      near.expect(2, READ, size);
      Bytes.assertPattern(1, back.memory().asSlice(size - cut));
      Bytes.assertPattern(2, back.memory().asSlice(0, size - cut));
    }
  }

  @Check
  void readsBeyondThoseAllowedInFlightWaitTheirTurn() throws Exception {
    connect((_, options) -> options.readsInFlight(2));
    RemoteRegion source = far.filled(100 * 1000, 1, REMOTE_READ);
    Region buffer = near.allocate(source.size());
    for (long i = 0; i < 100; i++) {
      assertTrue(near.work(i).data(buffer, i * 1000, 1000).read(source, i * 1000));
    }
    for (int i = 0; i < 100; i++) {
      near.expect(i, READ, 1000);
    }
    Bytes.assertPattern(1, buffer.memory());
  }

  @Check
  void aZeroBasedRegionStartsAtAddressZero() throws Exception {
    need(Capability.ZERO_BASED_ADDRESSING);
    connect();
    RemoteRegion target = far.allocate(8192, ZERO_BASED, REMOTE_READ, REMOTE_WRITE);
    assertEquals(0, target.address());
    Region back = near.allocate(8192);
    assertTrue(near.work(1).data(near.filled(100, 1)).write(4090, target.key()));
    assertTrue(near.work(2).data(back).read(0, target.key()));
    near.expect(1, WRITE, 100);
    near.expect(2, READ, 8192);
    Bytes.assertOnly(1, back.memory(), 4090, 100);
  }

  @Check
  void aZeroBasedRegionServesAsLocalDataToo() throws Exception {
    need(Capability.ZERO_BASED_ADDRESSING);
    connect();
    RemoteRegion target = far.allocate(100, REMOTE_READ, REMOTE_WRITE);
    Region back = near.allocate(200, ZERO_BASED);
    assertTrue(near.work(1).data(near.filled(100, 1, ZERO_BASED)).write(target, 0));
    assertTrue(near.work(2).data(back, 50, 100).read(target, 0));
    near.expect(1, WRITE, 100);
    near.expect(2, READ, 100);
    Bytes.assertOnly(1, back.memory(), 50, 100);
  }
}
