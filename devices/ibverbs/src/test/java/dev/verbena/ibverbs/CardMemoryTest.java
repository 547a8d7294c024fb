package dev.verbena.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Capability;
import dev.verbena.core.Completion;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import dev.verbena.harness.Waits;
import dev.verbena.harness.cards.Fabric;
import dev.verbena.harness.cards.Model;
import dev.verbena.linux.Errno;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Regions on cards, which are stricter about them than the kernel's software devices. */
final class CardMemoryTest extends CardTestBase {
  private static final long RELAXED_ORDERING = 1 << 20;

  @Test
  void aSmallMessageIsNotCopiedIntoARegionThatHasClosed() throws Exception {
    open(Model.CONNECTX_ROCE);
    connect(DEFAULTS);
    Region arrived = holding("");
    Region awaited = holding("");
    assertTrue(server.receive(1, arrived) && server.receive(2, awaited));
    succeed(client, client.work(1).data(holding("first")).send());
    arrived.close();
    awaited.close();
    assertTrue(client.work(2).data(holding("second")).send());
    assertEquals(Status.SUCCESS, next(server, Completion::status));
    assertEquals(Status.LOCAL_PROTECTION_ERROR, next(server, Completion::status));
  }

  @Test
  void aProviderThatMustCopyAtThePollDoesSoBeforeTheRegionCloses() throws Exception {
    openCardThatMustCopy();
    Region inbox = holding("");
    assertTrue(server.receive(1, inbox));
    succeed(client, client.work(1).data(holding("small")).send());
    inbox.close();
    assertEquals(Status.SUCCESS, next(server, Completion::status));
  }

  @Test
  void aZeroBasedRegionIsPostedByItsRealAddress() throws Exception {
    openCardThatMustCopy();
    Region inbox = holding("", Access.ZERO_BASED, Access.REMOTE_READ);
    assertTrue(client.work(1).data(holding("small")).send());
    succeed(server, server.receive(1, inbox));
    assertEquals("small", inbox.memory().getString(0));
    assertEquals(0, inbox.remote().address());
  }

  @ParameterizedTest
  @MethodSource("dev.verbena.harness.cards.Model#served")
  void memoryOffAPageBoundaryCanHaveALowAddress(Model model) throws Exception {
    open(model);
    connect(DEFAULTS);
    MemorySegment memory = device.domain().allocate(4096).memory().asSlice(1000, 16);
    assertThrows(
        IllegalArgumentException.class, () -> device.domain().register(memory, Access.ZERO_BASED));
    RemoteRegion remote =
        device.domain().register(memory, Access.PAGE_BASED, Access.REMOTE_WRITE).remote();
    assertEquals(1000, remote.address());
    succeed(client, client.work(1).data(holding("placed")).write(remote, 0));
    assertEquals("placed", memory.getString(0));
  }

  @Test
  void aReadOnIwarpLeavesThePeerNoWayIntoItsRegion() throws Exception {
    open(Model.IWARP);
    connect(DEFAULTS);
    Region sink = holding("");
    succeed(
        client, client.work(1).data(sink).read(holding("read", Access.REMOTE_READ).remote(), 0));
    int keyOnTheWire = fabric.seen("read_sink_key").getLast().intValue();
    assertTrue(
        server.work(2).data(holding("overwritten")).write(sink.memory().address(), keyOnTheWire));
    assertTrue(client.awaitDisconnect(Waits.PATIENCE));
    assertEquals("read", sink.memory().getString(0));
  }

  @Test
  void aReadOnIwarpRegistersNothingIfPeersMayWriteAnyway() throws Exception {
    open(Model.IWARP);
    connect(DEFAULTS);
    Region both = holding("", Access.REMOTE_READ, Access.REMOTE_WRITE);
    succeed(client, client.work(1).data(both, 8, 8).read(both.remote(), 0));
    assertEquals(1, fabric.seen("access").size());
  }

  @Test
  void windowsThatAreOnlyAdvertisedAreNotClaimed() {
    open(Model.BROADCOM);
    assertFalse(device.supports(Capability.WINDOWS));
  }

  @Test
  void relaxedOrderingIsAskedForOnlyWhereItIsWanted() {
    open(Model.CONNECTX_ROCE);
    holding("");
    holding("", Access.RELAXED_ORDERING);
    assertEquals(
        List.of(0L, RELAXED_ORDERING),
        fabric.seen("access").stream().map(flags -> flags & RELAXED_ORDERING).toList());
  }

  @Test
  void aRegionOnDemandMayExceedTheLockedMemoryLimit() throws Exception {
    open(Model.CONNECTX_ROCE);
    connect(DEFAULTS);
    long size = 2 * Fabric.USUAL_LOCKED_BYTES;
    assertFails(Reason.LIMIT_EXCEEDED, "ulimit -l", () -> device.domain().allocate(size));
    Region large = device.domain().allocate(size, Access.ON_DEMAND, Access.REMOTE_WRITE);
    succeed(client, client.work(1).data(holding("far")).write(large.remote(), size - 16));
    assertEquals("far", large.memory().getString(size - 16));
  }

  @Test
  void aCardWithoutOnDemandPagingSaysSo() {
    open(Model.BROADCOM);
    assertFails(Reason.UNSUPPORTED, "on-demand paging", () -> holding("", Access.ON_DEMAND));
  }

  @Test
  void hugePagesAreAlignedAndAskedOfTheKernel() throws IOException {
    open(Model.CONNECTX_ROCE);
    Region region = device.domain().allocate(3_000_000, Access.HUGE_PAGES);
    assertEquals(3_000_000, region.size());
    assertEquals(0, region.memory().address() % (2 << 20));
    assumeTrue(Files.exists(Path.of("/sys/kernel/mm/transparent_hugepage")), "The kernel has none");
    String maps = Files.readString(Path.of("/proc/self/smaps"));
    String own =
        maps.substring(maps.indexOf("\n" + Long.toHexString(region.memory().address()) + "-"));
    String flags = own.lines().filter(line -> line.startsWith("VmFlags")).findFirst().orElseThrow();
    assertTrue(flags.contains(" hg") || flags.contains(" ht"), flags);
  }

  private void openCardThatMustCopy() throws Exception {
    fabric = new Fabric(Model.CONNECTX_ROCE);
    fabric.fail("mlx5dv_is_supported", Errno.EOPNOTSUPP);
    device = open(0);
    connect(DEFAULTS);
  }
}
