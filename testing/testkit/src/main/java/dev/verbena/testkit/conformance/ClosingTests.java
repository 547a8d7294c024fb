package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Capability;
import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.Connection.State;
import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.SharedReceiveQueue;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CyclicBarrier;

/** Everything closes in any order, twice, and from any thread. */
abstract class ClosingTests extends Topic {
  private static final List<Memory> MEMORIES = List.of(Memory.ALLOCATED, Memory.SHARED_ARENA);

  @Check(Place.ONE_PROCESS)
  void aConnectionThatNeverConnectedClosesQuietly() throws Exception {
    Connection connection = near.adopt(near.device().newConnection(near.options()));
    near.receive(1, 8);
    connection.close();
    connection.close();
    connection.disconnect();
    assertEquals(State.CLOSED, connection.state());
    assertFlushed(near.awaitEnd(), 1);
    assertEquals(Optional.empty(), connection.failure());
  }

  @Check
  void aClosedConnectionRefusesWorkAndEndsItsPeer() throws Exception {
    Connection connection = connect();
    far.receive(1, 8);
    connection.close();
    connection.submit();
    assertFails(Reason.CLOSED, () -> connection.work(1).send());
    assertFails(Reason.CLOSED, () -> connection.receiveWork(1).post());
    assertFails(Reason.CLOSED, () -> connection.completions().await(MOMENT, Completion::check));
    far.run(end -> assertFlushed(end.awaitEnd(), 1));
  }

  @Check(Place.ONE_PROCESS)
  void theDevicesOwnDomainLastsAsLongAsTheDevice() throws Exception {
    Device device = near.device();
    Domain domain = connect().domain();
    domain.close();
    settle();
    Region region = near.allocate(8);
    device.close();
    assertEquals(State.CLOSED, near.connection().state());
    assertThrows(IllegalStateException.class, () -> region.memory().get(JAVA_BYTE, 0));
    assertFails(Reason.CLOSED, () -> domain.allocate(8));
    assertFails(Reason.CLOSED, device::newDomain);
    assertFails(Reason.CLOSED, () -> device.newConnection(near.options()));
    assertFails(Reason.CLOSED, () -> device.listen(near.anyPort()));
  }

  @Check
  void anyOrderOfClosingFlushesOnceAndLeavesNothing() throws Exception {
    SplittableRandom random = new SplittableRandom(seed());
    for (int round = 0; round < scaled(32, 8); round++) {
      List<AutoCloseable> parts = oneOfEverything();
      // Each part gets to be the first.
      AutoCloseable first = parts.remove(round % parts.size());
      Collections.shuffle(parts, random);
      parts.addFirst(first);
      for (AutoCloseable part : parts) {
        part.close();
        part.close();
      }
      assertClosedAndFlushed();
    }
  }

  @Check
  void everythingCanBeClosedAtOnceFromManyThreads() throws Exception {
    for (int round = scaled(10, 2); round > 0; round--) {
      List<AutoCloseable> parts = oneOfEverything();
      CyclicBarrier start = new CyclicBarrier(parts.size());
      List<Pending<Boolean>> closers = new ArrayList<>();
      for (AutoCloseable part : parts) {
        closers.add(
            near.beside(
                () -> {
                  start.await();
                  part.close();
                  return true;
                }));
      }
      for (Pending<Boolean> closer : closers) {
        closer.join();
      }
      assertClosedAndFlushed();
    }
  }

  @Check
  void anotherThreadCanCloseAnythingInMidTransfer() throws Exception {
    int size = large() / 8;
    for (Memory memory : MEMORIES) {
      for (int victim = 0; victim < 5; victim++) {
        reopenNear();
        RemoteRegion target =
            far.ask(end -> memory.make(end, size, REMOTE_READ, REMOTE_WRITE).remote());
        Connection connection =
            connect(
                (end, options) -> options.sendDepth(8).domain(end.device().newDomain()),
                Tuning.NONE);
        Region buffer = connection.domain().allocate(size);
        Torrent torrent = readsAndWrites(connection, buffer, target);
        List.<AutoCloseable>of(
                connection, buffer, connection.completions(), connection.domain(), near.device())
            .get(victim)
            .close();
        torrent.join();
        far.run(end -> assertFlushed(end.awaitEnd()));
      }
    }
  }

  @Check
  void theTargetCanCloseAnythingInMidTransfer() throws Exception {
    int size = large() / 8;
    Region buffer = near.allocate(size);
    List<FarEnd.Step> closings =
        List.of(
            end -> end.kept(Region.class).close(),
            end -> end.connection().close(),
            end -> end.connection().disconnect());
    for (Memory memory : MEMORIES) {
      for (FarEnd.Step closing : closings) {
        closeUnder(memory, buffer, closing);
      }
    }
    closeUnder(Memory.ALLOCATED, buffer, end -> end.device().close());
  }

  @Check
  void aPeerWritesNothingOnceTheRegionsCloseHasReturned() throws Exception {
    int size = large() / 8;
    Region source = near.filled(size, 1);
    for (int round = scaled(5, 1); round > 0; round--) {
      RemoteRegion target =
          far.ask(end -> Memory.SHARED_ARENA.make(end, size, REMOTE_WRITE).remote());
      Torrent torrent =
          new Torrent(
              near,
              connect((_, options) -> options.sendDepth(8)),
              work -> work.data(source).write(target, 0));
      far.run(
          end -> {
            end.region(target).close();
            end.memory(target).fill((byte) 0);
          });
      torrent.join();
      far.run(end -> Bytes.assertZero(end.memory(target)));
    }
  }

  @Check
  void aReadFillsNothingOnceTheRegionsCloseHasReturned() throws Exception {
    int size = large() / 8;
    for (Memory memory : MEMORIES) {
      RemoteRegion source = far.ask(end -> memory.filled(end, size, 1, REMOTE_READ).remote());
      Region buffer = Memory.SHARED_ARENA.make(near, size);
      Torrent torrent =
          new Torrent(
              near,
              connect((_, options) -> options.sendDepth(8)),
              work -> work.data(buffer).read(source, 0));
      buffer.close();
      buffer.memory().fill((byte) 0);
      torrent.join();
      Bytes.assertZero(buffer.memory());
    }
  }

  @Check
  void unmappingARegisteredFileInMidTransferCrashesNothing() throws Exception {
    int size = large() / 8;
    FarEnd.Query<RemoteRegion> map =
        end ->
            end.track(
                    end.device()
                        .domain()
                        .register(
                            Memory.mapFile(size, end.keep(Arena.ofShared())),
                            REMOTE_READ,
                            REMOTE_WRITE))
                .remote();
    FarEnd.Step unmap =
        end -> end.until("the arena closes", () -> tryToClose(end.kept(Arena.class)));
    for (boolean nearFirst : List.of(true, false)) {
      Connection connection = connect((_, options) -> options.sendDepth(8));
      Torrent torrent = readsAndWrites(connection, near.region(map.ask(near)), far.ask(map));
      if (nearFirst) {
        unmap.take(near);
      }
      far.run(unmap);
      // A card has pinned the pages and goes on; a software device fails the request.
      connection.awaitDisconnect(MOMENT);
      if (!nearFirst) {
        unmap.take(near);
      }
      connection.disconnect();
      torrent.join();
    }
    connect();
    settle();
  }

  /** An arena refuses to close while a system call uses it. */
  private static boolean tryToClose(Arena arena) {
    try {
      arena.close();
      return true;
    } catch (IllegalStateException inUse) {
      return false;
    }
  }

  private void closeUnder(Memory memory, Region buffer, FarEnd.Step closing) throws Exception {
    long size = buffer.size();
    RemoteRegion target =
        far.ask(end -> end.keep(memory.make(end, size, REMOTE_READ, REMOTE_WRITE)).remote());
    Torrent torrent = readsAndWrites(connect((_, options) -> options.sendDepth(8)), buffer, target);
    far.run(closing);
    torrent.join();
  }

  private Torrent readsAndWrites(Connection connection, Region buffer, RemoteRegion target) {
    SplittableRandom coin = new SplittableRandom(1);
    return new Torrent(
        near,
        connection,
        work ->
            coin.nextBoolean()
                ? work.data(buffer).read(target, 0)
                : work.data(buffer).write(target, 0));
  }

  /** Replaces the near end with one on a new device, which closes when the old one does. */
  private void reopenNear() {
    End fresh = new End(near.spec());
    near.afterClose(fresh::close);
    near = fresh;
  }

  private List<AutoCloseable> oneOfEverything() throws Exception {
    reopenNear();
    Device device = near.device();
    Domain domain = device.newDomain();
    CompletionQueue queue = device.newCompletionQueue(256);
    Connection connection =
        connect((_, options) -> options.domain(domain).completions(queue), Tuning.NONE);
    Region region = domain.allocate(4096, REMOTE_READ);
    assertTrue(connection.receive(1, region) && connection.receive(2, region));
    List<AutoCloseable> parts =
        new ArrayList<>(
            List.of(
                device,
                domain,
                queue,
                connection,
                region,
                near.listener(),
                device.newEventQueue(4)));
    if (device.supports(Capability.WINDOWS)) {
      parts.add(connection.bind(region, 0, 8, REMOTE_WRITE));
    }
    if (device.supports(Capability.SHARED_RECEIVE_QUEUES)) {
      SharedReceiveQueue shared = domain.newSharedReceiveQueue(4, 1);
      assertTrue(shared.receive(3, region));
      parts.add(shared);
    }
    return parts;
  }

  private void assertClosedAndFlushed() throws Exception {
    assertEquals(State.CLOSED, near.connection().state());
    assertFlushed(near.awaitEnd(), 1, 2);
    far.run(
        end -> {
          assertFlushed(end.awaitEnd());
          end.connection().close();
        });
  }
}
