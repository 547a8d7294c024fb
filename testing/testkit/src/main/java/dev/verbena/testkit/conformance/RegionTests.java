package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Operation.READ;
import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.SEND;
import static dev.verbena.core.Operation.WRITE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Capability;
import dev.verbena.core.Limit;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;

/** Every kind of memory works in every role. */
abstract class RegionTests extends Topic {
  private static final long FIVE_GIB = 5L << 30;

  @Check
  void aPageBasedRegionHasALowAddressWhereverItStarts() throws Exception {
    need(Capability.ZERO_BASED_ADDRESSING);
    connect();
    RemoteRegion target =
        far.ask(
            end ->
                end.track(
                        end.device()
                            .domain()
                            .register(
                                end.allocate(4096).memory().asSlice(1000, 100),
                                Access.PAGE_BASED,
                                REMOTE_WRITE))
                    .remote());
    assertTrue(target.address() >= 0 && target.address() < 4096, target::toString);
    assertTrue(near.work(1).data(near.filled(100, 1)).write(target, 0));
    near.expect(1, WRITE, 100);
    settle();
    far.run(end -> Bytes.assertPattern(1, end.memory(target)));
  }

  @Check(Place.ONE_PROCESS)
  void theWayThatARegionIsMappedGrantsNothing() throws Exception {
    connect();
    RemoteRegion source = far.filled(8, 1, Access.RELAXED_ORDERING, Access.HUGE_PAGES);
    Region buffer = near.allocate(8);
    assertTrue(near.work(1).data(buffer).read(source, 0));
    assertNotEquals(Status.SUCCESS, near.awaitEnd().getFirst().status());
    Bytes.assertZero(buffer.memory());
  }

  @Check(Place.ONE_PROCESS)
  void allocatedMemoryIsZeroedAlignedAndGoneAfterTheClose() {
    for (int round = 0; round < 3; round++) {
      Region region = near.device().domain().allocate(5000, REMOTE_READ);
      MemorySegment memory = region.memory();
      assertSame(near.device().domain(), region.domain());
      assertEquals(Set.of(REMOTE_READ), region.access());
      assertEquals(
          List.of(5000L, 5000L, 5000L),
          List.of(region.size(), memory.byteSize(), region.remote().size()));
      assertEquals(0, memory.address() % 4096);
      assertEquals(region.remote(), RemoteRegion.from(region.remote().toBytes()));
      Bytes.assertZero(memory);
      Bytes.fill(memory, round);
      region.close();
      assertThrows(IllegalStateException.class, () -> memory.get(JAVA_BYTE, 0));
    }
  }

  @Check(Place.ONE_PROCESS)
  void aBufferIsRegisteredFromItsPositionToItsLimit() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(100).put(10, (byte) 7).position(10).limit(60);
    Region region = near.device().domain().register(buffer);
    assertEquals(50, region.size());
    assertEquals(7, region.memory().get(JAVA_BYTE, 0));
    assertEquals(Set.of(), region.access());
  }

  @Check
  void everyKindOfMemoryServesAtEitherEndOfSmallTransfers() throws Exception {
    connect();
    for (Memory here : Memory.values()) {
      for (Memory there : Memory.values()) {
        exchange(here, there, 24);
        exchange(here, there, 5000);
      }
    }
  }

  @Check
  void everyKindOfMemoryServesAtEitherEndOfLargeTransfers() throws Exception {
    connect();
    for (Memory memory : List.of(Memory.SHARED_ARENA, Memory.DIRECT_BUFFER, Memory.MAPPED_FILE)) {
      exchange(memory, Memory.ALLOCATED, large() / 2);
      exchange(Memory.ALLOCATED, memory, large() / 2);
      exchange(memory, memory, large() / 2);
    }
  }

  @Check
  void readOnlyMemoryCanBeSentWrittenFromAndReadByAPeer() throws Exception {
    connect();
    for (int size : List.of(24, large())) {
      Region source = readOnlyFile(near, size);
      RemoteRegion remoteSource = far.ask(end -> readOnlyFile(end, size).remote());
      RemoteRegion target = far.allocate(size, REMOTE_WRITE);
      RemoteRegion buffer = far.receive(1, size);
      Region back = near.allocate(size);
      assertTrue(near.work(1).data(source).write(target, 0));
      assertTrue(near.work(2).data(source).send());
      assertTrue(near.work(3).data(back).read(remoteSource, 0));
      near.expect(1, WRITE, size);
      near.expect(2, SEND, size);
      near.expect(3, READ, size);
      Bytes.assertPattern(1, back.memory());
      far.run(
          end -> {
            end.expect(1, RECEIVE, size);
            Bytes.assertPattern(1, end.memory(target));
            Bytes.assertPattern(1, end.memory(buffer));
          });
    }
  }

  @Check
  void allocatedMemoryCanBeRegisteredAgainWithOtherAccess() throws Exception {
    connect();
    RemoteRegion whole = far.allocate(8192);
    RemoteRegion part =
        far.ask(
            end ->
                end.device()
                    .domain()
                    .register(end.memory(whole).asSlice(4000, 200), REMOTE_WRITE)
                    .remote());
    assertTrue(near.work(1).data(near.filled(200, 1)).write(part, 0));
    near.expect(1, WRITE, 200);
    settle();
    far.run(end -> Bytes.assertOnly(1, end.memory(whole), 4000, 200));
  }

  @Check
  void aRegionKeepsAMappedFileWhoseOwnerWasDropped() throws Exception {
    connect();
    int size = large();
    RemoteRegion source =
        far.ask(
            end -> {
              MemorySegment file = Memory.mapFile(size, Arena.ofAuto());
              Bytes.fill(file, 1);
              return end.device().domain().register(file, REMOTE_READ).remote();
            });
    Region back = near.allocate(size);
    for (int round = 0; round < 2; round++) {
      back.memory().fill((byte) 0);
      assertTrue(near.work(1).data(back).read(source, 0));
      far.run(_ -> System.gc());
      near.expect(1, READ, size);
      Bytes.assertPattern(1, back.memory());
    }
  }

  @Check
  void regionsComeAndGoUnderAWorkingConnection() throws Exception {
    connect();
    Region back = near.allocate(4096);
    for (int round = scaled(300, 20); round > 0; round--) {
      long seed = round;
      RemoteRegion source = far.filled(4096, seed, REMOTE_READ);
      assertTrue(near.work(seed).data(back).read(source, 0));
      near.expect(seed, READ, 4096);
      Bytes.assertPattern(seed, back.memory());
      far.run(end -> end.region(source).close());
    }
  }

  @Check
  void theFarEndOfAFiveGibibyteFileIsInReach() throws Exception {
    reachPastFourGibibytes(Memory.MAPPED_FILE);
  }

  @Check(Place.TWO_PROCESSES)
  void theFarEndOfAFiveGibibyteAllocationIsInReach() throws Exception {
    reachPastFourGibibytes(Memory.ALLOCATED);
  }

  @Check(Place.TWO_PROCESSES)
  void nothingDependsOnTheSizeOfDevShm() throws Exception {
    Path maps = Path.of("/proc/self/maps");
    assumeTrue(Files.exists(maps), "There is no /proc");
    connect();
    exchange(Memory.ALLOCATED, Memory.ALLOCATED, MIB / 4);
    String mapped = far.ask(_ -> Files.readString(Path.of("/proc/self/maps")));
    assertFalse(mapped.contains("/dev/shm/"), "The far end maps a file in /dev/shm");
  }

  /** The same region is also the local data, at an offset that 32 bits cannot hold. */
  private void reachPastFourGibibytes(Memory memory) throws Exception {
    assumeFalse(subject.pinsMemory(), "The device would pin all 5 GiB");
    long most = far.ask(end -> end.device().limit(Limit.REGION_SIZE));
    assumeTrue(most >= FIVE_GIB, "The device has no regions of 5 GiB");
    connect();
    long edge = (1L << 32) - 50;
    RemoteRegion huge =
        far.ask(
            end -> {
              Region region = memory.make(end, FIVE_GIB, REMOTE_READ, REMOTE_WRITE);
              region.memory().set(JAVA_BYTE, FIVE_GIB - 1, (byte) 77);
              assertTrue(end.connection().receive(1, region, FIVE_GIB - 4096, 100));
              return region.remote();
            });
    assertEquals(FIVE_GIB, huge.size());
    Region source = near.filled(100, 1);
    Region last = near.allocate(1);
    assertTrue(near.work(1).data(source).unsignalled().write(huge, edge));
    assertTrue(near.work(2).data(source).unsignalled().send());
    assertTrue(near.work(3).data(last).read(huge, FIVE_GIB - 1));
    near.expect(3, READ, 1);
    assertEquals(77, last.memory().get(JAVA_BYTE, 0));
    far.run(
        end -> {
          end.expect(1, RECEIVE, 100);
          Bytes.assertPattern(1, end.memory(huge).asSlice(edge, 100));
          Bytes.assertPattern(1, end.memory(huge).asSlice(FIVE_GIB - 4096, 100));
          Bytes.assertZero(end.memory(huge).asSlice(0, 4096));
        });
  }

  private void exchange(Memory here, Memory there, int size) throws Exception {
    RemoteRegion remote =
        far.ask(
            end -> {
              Region region = there.make(end, 2L * size, REMOTE_READ, REMOTE_WRITE);
              assertTrue(end.connection().receive(1, region, size, size));
              return region.remote();
            });
    try (Region source = here.filled(near, 2L * size, 1);
        Region back = here.make(near, 2L * size)) {
      assertTrue(near.work(1).data(source, size, size).send());
      near.expect(1, SEND, size);
      far.run(end -> end.expect(1, RECEIVE, size));
      assertTrue(near.work(2).data(source, 0, size).write(remote, 0));
      assertTrue(near.work(3).data(back).read(remote, 0));
      near.expect(2, WRITE, size);
      near.expect(3, READ, 2L * size);
      Bytes.assertBytes(source.memory(), back.memory());
    }
    far.run(
        end -> {
          Bytes.assertPattern(1, end.memory(remote));
          end.region(remote).close();
        });
  }

  /** The pages themselves are read-only, so a device that wrote to them would crash. */
  private static Region readOnlyFile(End end, int size) throws IOException {
    Path file =
        Files.write(Files.createTempFile("verbena-conformance", null), Bytes.array(1, size));
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.DELETE_ON_CLOSE)) {
      return end.device()
          .domain()
          .register(
              channel.map(FileChannel.MapMode.READ_ONLY, 0, size, Memory.arena(end)), REMOTE_READ);
    }
  }
}
