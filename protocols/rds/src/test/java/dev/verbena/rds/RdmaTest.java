package dev.verbena.rds;

import static dev.verbena.rds.Cluster.assertRefused;
import static dev.verbena.rds.Cluster.numbered;
import static dev.verbena.rds.Cluster.take;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.harness.Garbage;
import dev.verbena.harness.Waits;
import dev.verbena.rds.Notification.Result;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"shm", "iwarp", "roce"})
final class RdmaTest {
  private static final int SIZE = RdsSocket.MAX_MESSAGE;

  private final String device;
  private final Cluster cluster;
  private final RdsSocket owner;
  private final RdsSocket user;
  private final Mapping local;
  private final Rdma rdma = new Rdma();
  private final Envelope envelope = new Envelope();
  private final Notification notification = new Notification();

  RdmaTest(String device) {
    this.device = device;
    cluster = new Cluster(device);
    owner = cluster.node(1).bind(0);
    user = cluster.node(2).bind(0);
    local = user.allocate(SIZE);
  }

  @AfterEach
  void close() {
    cluster.close();
  }

  @Test
  void aCookieTravelsWithAMessageAndServesReadsAndWrites() throws Exception {
    MemorySegment memory = Arena.ofAuto().allocate(SIZE).fill((byte) 7);
    owner.sendMapped(numbered(1, 8), user.address(), memory, MapFlag.READ, MapFlag.WRITE);
    take(user, envelope);
    long cookie = envelope.cookie();
    assertEquals(Result.SUCCESS, run(rdma.read(cookie, 0, local, 0, SIZE)));
    assertEquals(-1, memory.mismatch(local.memory()));

    local.memory().setString(0, "written");
    user.send(numbered(2, 8), owner.address(), rdma.write(cookie, 100, local, 0, 8));
    assertEquals(2, take(owner, envelope).getLong(), "The silent read came as a message");
    assertEquals("written", memory.getString(100));
  }

  @Test
  void atomicsReturnWhatTheyFound() throws Exception {
    Mapping counter = owner.allocate(16, MapFlag.ATOMIC);
    assertEquals(Result.SUCCESS, run(rdma.fetchAndAdd(counter.cookie(), 8, 5, local, 0)));
    assertEquals(Result.SUCCESS, run(rdma.compareAndSwap(counter.cookie(), 8, 5, 9, local, 0)));
    assertEquals(5, local.memory().get(JAVA_LONG, 0));
    assertEquals(9, counter.memory().get(JAVA_LONG, 8));
  }

  @Test
  void aUseOnceCookieWorksOnceAndKeepsItsMemory() throws Exception {
    Mapping once = owner.allocate(64, MapFlag.READ, MapFlag.USE_ONCE);
    once.memory().setString(0, "once");
    user.send(numbered(1, 8), owner.address(), rdma.read(once.cookie(), 0, local, 0, 64).fenced());
    take(owner, envelope);
    user.flush(Waits.PATIENCE);
    assertEquals("once", local.memory().getString(0));
    assertEquals(Result.REMOTE_ERROR, run(rdma.read(once.cookie(), 0, local, 0, 64)));
    assertEquals("once", once.memory().getString(0));
  }

  @Test
  void everyRefusalIsNotifiedWithItsCauseAndMessagesGoOn() throws Exception {
    Mapping readable = owner.allocate(64, MapFlag.READ);
    Mapping freed = owner.allocate(64, MapFlag.READ);
    freed.close();
    assertEquals(Result.REMOTE_ERROR, run(rdma.read(readable.cookie() ^ 0x5500, 0, local, 0, 8)));
    assertEquals(Result.REMOTE_ERROR, run(rdma.read(readable.cookie(), 1, local, 0, 64)));
    assertEquals(Result.REMOTE_ERROR, run(rdma.write(readable.cookie(), 0, local, 0, 8)));
    assertEquals(Result.REMOTE_ERROR, run(rdma.read(freed.cookie(), 0, local, 0, 8)));
    assertRefused(Reason.REQUEST_FAILED, "has not been freed", notification::check);

    user.send(numbered(1, 8), owner.address(), rdma.write(freed.cookie(), 0, local, 0, 8));
    assertRefused(Reason.REQUEST_FAILED, "refused", () -> take(user, envelope));
    user.send(numbered(2, 8), owner.address());
    assertEquals(2, take(owner, envelope).getLong(), "The failed write's message was delivered");
  }

  @Test
  void aStaleRequestLeavesALiveConnectionAlone() throws Exception {
    long cookie = owner.allocate(64, MapFlag.READ).cookie();
    assertEquals(Result.SUCCESS, run(rdma.read(cookie, 0, local, 0, 8)));
    byte[] hello = Arrays.copyOf(new byte[] {127, 0, 0, 2, 127, 0, 0, 1, 3, 1, 0, 3}, 32);
    ConnectionOptions options =
        ConnectionOptions.defaults()
            .localAddress(new InetSocketAddress(Cluster.address(2), 0))
            .privateData(hello);
    try (Device stale = Device.open(device)) {
      assertRefused(
          Reason.REJECTED,
          "",
          () -> stale.connect(new InetSocketAddress(Cluster.address(1), cluster.port), options));
    }
    assertEquals(Result.SUCCESS, run(rdma.read(cookie, 0, local, 0, 8)));
  }

  @Test
  void whatCanBeKnownAtTheCallFailsThere() throws Exception {
    assertThrows(IllegalArgumentException.class, () -> rdma.read(0, 0, local, 0, 8));
    assertThrows(IllegalArgumentException.class, () -> rdma.read(1, SIZE, local, 0, 8));
    assertThrows(IndexOutOfBoundsException.class, () -> rdma.read(1, 0, local, SIZE, 8));
    assertThrows(IllegalArgumentException.class, () -> rdma.fetchAndAdd(1, 4, 1, local, 0));
    assertThrows(IllegalStateException.class, () -> rdma.cookie(1).fenced());
    assertThrows(IllegalStateException.class, local::cookie);
    assertThrows(
        IllegalArgumentException.class,
        () -> owner.send(numbered(1, 8), user.address(), rdma.read(1, 0, local, 0, 8)));
    RdsSocket overTcp = cluster.node(3, options -> options.tcp()).bind(0);
    assertRefused(Reason.UNSUPPORTED, "carries no RDMA", () -> overTcp.allocate(8, MapFlag.READ));
    assertRefused(
        Reason.UNSUPPORTED,
        "carries no RDMA",
        () -> overTcp.send(numbered(1, 8), user.address(), rdma.cookie(1)));
  }

  @Test
  void aQueuedOperationIsCancelledWithANotification() throws Exception {
    InetSocketAddress nobody = new InetSocketAddress(Cluster.address(9), 5);
    user.send(numbered(1, 8), nobody, rdma.read(1, 0, local, 0, 8).notifying(3));
    assertEquals(1, user.cancel(nobody));
    assertTrue(user.awaitNotification(notification, Duration.ZERO));
    assertEquals(
        List.of(3L, Result.CANCELLED), List.of(notification.token(), notification.result()));
  }

  @Test
  void closingASocketReportsTheOperationsThatItGivesUpAndKeepsItsMessages() throws Exception {
    RdsNode node = cluster.node(4, options -> options.timeout(Duration.ofMillis(200)));
    RdsSocket leaving = node.bind(0);
    InetSocketAddress away = new InetSocketAddress(Cluster.address(9), 5);
    leaving.send(numbered(1, 8), away, rdma.read(1, 0, leaving.allocate(8), 0, 8));
    leaving.send(numbered(2, 8), away);
    assertRefused(Reason.TIMED_OUT, "1 RDMA operation(s) had not finished", leaving::close);
    assertRefused(Reason.TIMED_OUT, "1 to 127.0.0.9", node::close);
  }

  @Test
  void whatAPeerTookBeforeItClosedCountsAsDelivered() throws Exception {
    for (int round = 0; round < 100; round++) {
      try (Cluster pair = new Cluster(device)) {
        RdsSocket first = pair.node(1).bind(0);
        RdsSocket second = pair.node(2).bind(0);
        first.sendMapped(
            numbered(1, 8), second.address(), Arena.ofAuto().allocate(8), MapFlag.WRITE);
        take(second, envelope);
        second.send(
            numbered(round, 8),
            first.address(),
            rdma.write(envelope.cookie(), 0, second.allocate(8), 0, 8));
        assertEquals(round, take(first, envelope).getLong());
      }
    }
  }

  @Test
  void aMessageAllocatesNothing() throws Exception {
    ByteBuffer message = ByteBuffer.allocate(64);
    InetSocketAddress to = owner.address();
    Garbage.assertNone(
        20_000,
        () -> {
          for (int i = 0; i < 20_000; i++) {
            user.send(message.clear(), to);
            assertTrue(owner.receive(message.clear(), envelope, Waits.PATIENCE));
          }
        });
  }

  private Result run(Rdma operation) throws InterruptedException {
    user.send(ByteBuffer.allocate(0), owner.address(), operation.silent().notifying(42));
    assertTrue(user.awaitNotification(notification, Waits.PATIENCE));
    assertEquals(42, notification.token());
    return notification.result();
  }
}
