package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_ATOMIC;
import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Operation.READ;
import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.SEND;
import static dev.verbena.core.Operation.WRITE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.Operation;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiFunction;

/** One failure has the right status, touches no memory, flushes the rest and ends both ends. */
abstract class ErrorTests extends RefusalTopic {
  private static final int SIZE = 8192;
  private static final List<Memory> MEMORIES = List.of(Memory.ALLOCATED, Memory.SHARED_ARENA);

  @Check
  void aWrongKeyIsRefused() throws Exception {
    refuseEachOperation(
        (target, _) -> new RemoteRegion(target.address(), target.key() ^ 0x00a5_5a01, SIZE));
  }

  @Check
  void aKeyWrongInItsLowestBitIsRefused() throws Exception {
    refuseEachOperation((target, _) -> new RemoteRegion(target.address(), target.key() ^ 1, SIZE));
  }

  @Check
  void aRangePastTheEndIsRefused() throws Exception {
    refuseEachOperation((target, length) -> at(target, target.address() + SIZE - length + 8));
  }

  @Check
  void aRangeBeforeTheStartIsRefused() throws Exception {
    refuseEachOperation((target, _) -> at(target, target.address() - 8));
  }

  @Check
  void aRangeThatOverflowsTheAddressSpaceIsRefused() throws Exception {
    refuseEachOperation((target, _) -> at(target, -8));
    refuseEachOperation((target, _) -> at(target, target.address() + Long.MAX_VALUE - 7));
  }

  @Check
  void anOperationThatTheRegionDoesNotAllowIsRefused() throws Exception {
    for (Memory memory : MEMORIES) {
      for (Access missing : accesses()) {
        Access[] others =
            accesses().stream().filter(access -> access != missing).toArray(Access[]::new);
        connect();
        RemoteRegion target = far.ask(end -> memory.filled(end, SIZE, 1, others).remote());
        assertAccessRefused(missing, target);
        far.run(end -> Bytes.assertPattern(1, end.memory(target)));
      }
    }
  }

  @Check
  void aRegionGrantsNothingByDefault() throws Exception {
    for (Access access : accesses()) {
      connect();
      RemoteRegion target = far.filled(SIZE, 1);
      assertAccessRefused(access, target);
      far.run(end -> Bytes.assertPattern(1, end.memory(target)));
    }
  }

  @Check
  void aClosedRegionIsRefusedEvenAfterUseAndWithASuccessor() throws Exception {
    Access[] all = accesses().toArray(Access[]::new);
    for (Memory memory : MEMORIES) {
      for (Access access : all) {
        connect();
        RemoteRegion target = far.ask(end -> memory.filled(end, SIZE, 1, all).remote());
        assertTrue(near.work(1).data(near.allocate(8)).read(target, 0));
        near.expect(1, READ, 8);
        RemoteRegion successor =
            far.ask(
                end -> {
                  MemorySegment same = end.memory(target);
                  end.region(target).close();
                  return (memory == Memory.ALLOCATED
                          ? end.filled(SIZE, 1, all)
                          : end.track(end.device().domain().register(same, all)))
                      .remote();
                });
        assertAccessRefused(access, target);
        far.run(end -> Bytes.assertPattern(1, end.memory(successor)));
      }
    }
  }

  @Check
  void aRegionOfAnotherDomainIsRefused() throws Exception {
    Access[] all = accesses().toArray(Access[]::new);
    for (Access access : all) {
      connect();
      RemoteRegion target =
          far.ask(
              end -> {
                Region region = end.track(end.device().newDomain().allocate(SIZE, all));
                Bytes.fill(region.memory(), 1);
                return region.remote();
              });
      assertAccessRefused(access, target);
      far.run(end -> Bytes.assertPattern(1, end.memory(target)));
    }
  }

  @Check
  void aMisalignedAtomicIsRefused() throws Exception {
    need(Capability.ATOMICS);
    for (Memory memory : MEMORIES) {
      connect();
      RemoteRegion target = far.ask(end -> memory.filled(end, SIZE, 1, REMOTE_ATOMIC).remote());
      Region found = near.allocate(8);
      assertEndsInFailure(
          Status.REMOTE_INVALID_REQUEST, work -> work.data(found).fetchAndAdd(target, 4, 1));
      far.run(end -> Bytes.assertPattern(1, end.memory(target)));
    }
  }

  @Check
  void aMessageLargerThanItsReceiveFailsAtBothEnds() throws Exception {
    for (int room : List.of(0, 7, 5000, large())) {
      connect();
      RemoteRegion buffer =
          far.ask(
              end -> {
                Region region = end.allocate(room + 64);
                assertTrue(end.connection().receive(1, region, 0, room));
                end.receive(2, room + 64);
                return region.remote();
              });
      assertTrue(near.work(1).data(near.filled(room + 1, 1)).send());
      boolean strict = subject.refusalsReachTheRequest();
      far.run(
          end -> {
            List<Done> left = end.awaitEnd();
            assertEquals(List.of(1L, 2L), ids(left));
            assertNotEquals(Status.SUCCESS, left.getFirst().status());
            if (strict) {
              left.getFirst().assertStatus(1, Status.LOCAL_LENGTH_ERROR);
            }
            left.getLast().assertStatus(2, Status.FLUSHED);
            Bytes.assertZero(end.memory(buffer).asSlice(room));
          });
      List<Done> left = near.awaitEnd();
      assertEquals(List.of(1L), ids(left));
      if (strict) {
        left.getFirst().assertStatus(1, Status.REMOTE_INVALID_REQUEST);
      }
    }
  }

  @Check
  void aRequestOnAClosedLocalRegionFails() throws Exception {
    for (Memory memory : MEMORIES) {
      for (Operation operation : List.of(SEND, WRITE, READ)) {
        connect();
        RemoteRegion target = far.allocate(SIZE, REMOTE_READ, REMOTE_WRITE);
        Region closed = memory.filled(near, SIZE, 1);
        closed.close();
        assertEndsInFailure(
            Status.LOCAL_PROTECTION_ERROR,
            work ->
                switch (operation) {
                  case SEND -> work.data(closed, 0, 8).send();
                  case WRITE -> work.data(closed).write(target, 0);
                  default -> work.data(closed).read(target, 0);
                });
        far.run(end -> Bytes.assertZero(end.memory(target)));
        if (memory != Memory.ALLOCATED) {
          Bytes.assertPattern(1, closed.memory());
        }
      }
    }
  }

  @Check
  void aMessageForAReceiveWhoseRegionClosedFailsAtBothEnds() throws Exception {
    for (Memory memory : MEMORIES) {
      for (int size : List.of(8, large())) {
        connect();
        far.run(
            end -> {
              Region buffer = end.keep(memory.make(end, size));
              assertTrue(end.connection().receive(1, buffer));
              buffer.close();
            });
        assertTrue(near.work(1).data(near.filled(size, 1)).send());
        boolean strict = subject.refusalsReachTheRequest();
        far.run(
            end -> {
              List<Done> left = end.awaitEnd();
              assertEquals(List.of(1L), ids(left));
              assertNotEquals(Status.SUCCESS, left.getFirst().status());
              if (strict) {
                left.getFirst().assertStatus(1, Status.LOCAL_PROTECTION_ERROR);
              }
              if (memory != Memory.ALLOCATED) {
                Bytes.assertZero(end.kept(Region.class).memory());
              }
            });
        List<Done> left = near.awaitEnd();
        assertEquals(List.of(1L), ids(left));
        if (strict) {
          left.getFirst().assertStatus(1, Status.REMOTE_OPERATION_ERROR);
        }
      }
    }
  }

  @Check
  void anUnsignalledRequestThatFailsStillCompletes() throws Exception {
    connect();
    RemoteRegion forbidden = far.allocate(8);
    Region buffer = near.allocate(8);
    assertEndsInFailure(
        Status.REMOTE_ACCESS_ERROR, work -> work.data(buffer).unsignalled().read(forbidden, 0));
  }

  @Check
  void requestsBeforeAFailureSucceed() throws Exception {
    connect();
    RemoteRegion target = far.allocate(SIZE, REMOTE_WRITE);
    far.receive(7, 8);
    Region source = near.filled(SIZE, 1);
    assertTrue(near.work(1).data(source).batched().write(target, 0));
    assertTrue(near.work(2).data(source, 0, 8).batched().send());
    assertTrue(near.work(3).data(near.allocate(8)).read(target, 0));
    List<Done> left = near.awaitEnd();
    assertEquals(List.of(1L, 2L, 3L), ids(left));
    left.get(0).assertSucceeded(1, WRITE, SIZE);
    left.get(1).assertSucceeded(2, SEND, 8);
    assertNotEquals(Status.SUCCESS, left.get(2).status());
    far.run(
        end -> {
          end.expect(7, RECEIVE, 8);
          Bytes.assertPattern(1, end.memory(target));
        });
  }

  @Check
  void aLongWriteThatEndsOutsideItsRegionChangesNothingOutsideIt() throws Exception {
    int size = large();
    connect();
    RemoteRegion whole = far.allocate(size + 1);
    RemoteRegion part =
        far.ask(
            end ->
                end.device()
                    .domain()
                    .register(end.memory(whole).asSlice(0, size), REMOTE_WRITE)
                    .remote());
    Region source = near.filled(size + 1, 1);
    source.memory().set(JAVA_BYTE, size, (byte) 1);
    assertEndsInFailure(Status.REMOTE_ACCESS_ERROR, work -> work.data(source).write(part, 0));
    // iWARP checks a write segment by segment, so the bytes inside the region may have changed.
    far.run(end -> Bytes.assertZero(end.memory(whole).asSlice(size)));
  }

  @Check
  void aDomainsOwnPeerReachesItsRegionsAndNotTheDevices() throws Exception {
    connect(Tuning.NONE, (end, options) -> options.domain(end.device().newDomain()));
    RemoteRegion own = far.ask(end -> end.connection().domain().allocate(8, REMOTE_READ).remote());
    RemoteRegion foreign = far.filled(8, 1, REMOTE_READ);
    Region buffer = near.allocate(8);
    assertTrue(near.work(1).data(buffer).read(own, 0));
    near.expect(1, READ, 8);
    assertTrue(near.work(2).data(buffer).read(foreign, 0));
    assertNotEquals(Status.SUCCESS, near.awaitEnd().getFirst().status());
    Bytes.assertZero(buffer.memory());
  }

  @Check
  void aFailureLeavesOtherConnectionsAlone() throws Exception {
    Connection healthy = connect();
    connect();
    RemoteRegion source = far.filled(SIZE, 1, REMOTE_READ);
    assertAccessRefused(REMOTE_WRITE, source);
    Region buffer = near.allocate(SIZE);
    assertTrue(healthy.work(1).data(buffer).read(source, 0));
    near.next(healthy.completions()).assertSucceeded(1, READ, SIZE);
    Bytes.assertPattern(1, buffer.memory());
  }

  private static RemoteRegion at(RemoteRegion target, long address) {
    return new RemoteRegion(address, target.key(), SIZE);
  }

  /** Spoils the descriptor of a region that allows everything, given the length of the request. */
  private void refuseEachOperation(BiFunction<RemoteRegion, Integer, RemoteRegion> spoil)
      throws Exception {
    Access[] all = accesses().toArray(Access[]::new);
    for (Memory memory : MEMORIES) {
      RemoteRegion target = far.ask(end -> memory.filled(end, SIZE, 1, all).remote());
      for (Access access : all) {
        connect();
        assertAccessRefused(access, spoil.apply(target, lengthFor(access)));
        far.run(end -> Bytes.assertPattern(1, end.memory(target)));
      }
    }
  }
}
