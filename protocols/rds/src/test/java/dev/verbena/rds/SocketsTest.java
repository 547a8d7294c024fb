package dev.verbena.rds;

import static dev.verbena.harness.Waits.aside;
import static dev.verbena.harness.Waits.result;
import static dev.verbena.harness.Waits.until;
import static dev.verbena.rds.Cluster.assertRefused;
import static dev.verbena.rds.Cluster.numbered;
import static dev.verbena.rds.Cluster.take;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.harness.Seeds;
import dev.verbena.harness.Waits;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"shm", "iwarp", "roce", "tcp"})
final class SocketsTest {
  private final Cluster cluster;
  private final RdsNode low;
  private final RdsNode high;
  private final RdsSocket one;
  private final RdsSocket two;
  private final Envelope envelope = new Envelope();

  SocketsTest(String carrier) {
    cluster = new Cluster(carrier);
    low = cluster.node(1);
    high = cluster.node(2);
    one = low.bind(0);
    two = high.bind(4000);
  }

  @AfterEach
  void close() {
    cluster.close();
  }

  @Test
  void everySizeKeepsItsBoundariesBothWays() throws Exception {
    RandomGenerator random = new SplittableRandom(Seeds.first());
    for (int size : new int[] {0, 1, 4095, 4096, 4097, 8192, 100_000, 1 << 20}) {
      byte[] data = new byte[size];
      random.nextBytes(data);
      two.send(ByteBuffer.wrap(data), one.address());
      ByteBuffer got = take(one, envelope);
      assertEquals(two.address(), envelope.sender());
      one.send(got, envelope.sender());
      assertEquals(ByteBuffer.wrap(data), take(two, envelope));
    }
    assertEquals(1, low.status().getPeers().getFirst().connections());
  }

  @Test
  void aPeekLeavesTheMessageAndAShortBufferCutsIt() throws Exception {
    assertFalse(two.receive(ByteBuffer.allocate(8), envelope, Duration.ofMillis(5)));
    one.send(numbered(7, 100), two.address());
    one.send(numbered(8, 8), two.address());
    one.flush(Waits.PATIENCE);
    ByteBuffer head = ByteBuffer.allocate(8);
    assertTrue(two.peek(head, envelope));
    assertTrue(two.tryReceive(head.clear(), envelope));
    assertEquals(
        List.of(7L, 100, true),
        List.of(head.getLong(0), envelope.length(), envelope.isTruncated()));
    assertTrue(two.tryReceive(head.clear(), envelope));
    assertEquals(List.of(8L, false), List.of(head.getLong(0), envelope.isTruncated()));
    assertFalse(two.tryReceive(head.clear(), envelope));
  }

  @Test
  void portZeroAnswersAndANodeReachesItself() throws Exception {
    one.send(numbered(1, 8), new InetSocketAddress(high.address(), 0));
    assertEquals(0, take(one, envelope).remaining());
    assertEquals(new InetSocketAddress(high.address(), 0), envelope.sender());
    RdsSocket neighbour = low.bind(0);
    one.send(numbered(2, 8), neighbour.address());
    assertEquals(2, take(neighbour, envelope).getLong());
  }

  @Test
  void aReceiverThatDoesNotReadHoldsBackOnlyItsOwnSenders() throws Exception {
    long sent = 0;
    for (; one.send(numbered(sent, 10_000), two.address(), null, Duration.ofMillis(500)); sent++) {
      assertTrue(sent < 1000, "The sender is not held back");
    }
    one.flush(Waits.PATIENCE);
    assertTrue(high.status().getSockets().getFirst().congested());
    assertFalse(one.trySend(numbered(sent, 8), two.address()), "The sender is not held back");
    RdsSocket other = high.bind(4001);
    one.send(numbered(-1, 8), other.address());
    assertEquals(-1, take(other, envelope).getLong());
    for (long i = 0; i < sent; i++) {
      assertEquals(i, take(two, envelope).getLong());
    }
    one.send(numbered(sent, 8), two.address());
    assertEquals(sent, take(two, envelope).getLong());
  }

  @Test
  void aSenderThatStaysHeldBackDoesNotHideAnothersRoom() throws Exception {
    RdsSocket stuck = high.bind(4001);
    for (RdsSocket full : List.of(stuck, two)) {
      one.send(numbered(0, 300_000), full.address());
      one.flush(Waits.PATIENCE);
    }
    var _ = aside(() -> one.send(numbered(1, 8), stuck.address(), null, Waits.PATIENCE));
    Thread.sleep(20);
    Future<Boolean> second =
        aside(() -> one.send(numbered(2, 8), two.address(), null, Waits.PATIENCE));
    Thread.sleep(20);
    take(two, envelope);
    assertTrue(result(second));
  }

  @Test
  void messagesWaitForANodeAndCanBeCancelled() throws Exception {
    InetSocketAddress unwanted = new InetSocketAddress(Cluster.address(3), 5);
    one.send(numbered(1, 8), unwanted);
    one.send(numbered(2, 8), new InetSocketAddress(Cluster.address(3), 6));
    assertRefused(Reason.TIMED_OUT, "2 message(s)", () -> one.flush(Duration.ofMillis(50)));
    assertEquals(1, one.cancel(unwanted));
    RdsNode late = cluster.node(3);
    until(() -> late.status().getPeers().stream().anyMatch(peer -> peer.received() == 1));
    one.flush(Waits.PATIENCE);
    assertEquals(1, late.status().getPeers().getFirst().received());
  }

  @Test
  void aCloseDeliversWhatWasAcceptedOrSaysWhatItCouldNot() throws Exception {
    RdsNode leaving = cluster.node(4, options -> options.timeout(Duration.ofSeconds(2)));
    RdsSocket socket = leaving.bind(0);
    socket.send(numbered(1, 8), two.address());
    socket.send(numbered(2, 8), new InetSocketAddress(Cluster.address(3), 5));
    assertRefused(
        Reason.TIMED_OUT,
        "1 accepted RDS message(s) were not delivered: 1 to 127.0.0.3",
        leaving::close);
    assertEquals(1, take(two, envelope).getLong());
  }

  @Test
  void aPeerThatHasLeftGivesUpItsPlace() throws Exception {
    RdsSocket narrow = cluster.node(4, options -> options.maxPeers(1)).bind(0);
    for (int i = 5; i < 9; i++) {
      try (RdsNode visitor = cluster.node(i)) {
        visitor.bind(0).send(numbered(i, 8), narrow.address());
        assertEquals(i, take(narrow, envelope).getLong());
      }
    }
  }

  @Test
  void aRestartedPeerIsRecognised() throws Exception {
    two.send(numbered(1, 8), one.address());
    assertEquals(1, take(one, envelope).getLong());
    high.close();
    RdsSocket again = cluster.node(2).bind(4000);
    again.send(numbered(2, 8), one.address());
    assertEquals(2, take(one, envelope).getLong());
    one.send(numbered(3, 8), again.address());
    assertEquals(3, take(again, envelope).getLong());
    assertEquals(1, low.status().getPeers().getFirst().restarts());
  }

  @Test
  void aSelectorSeesMessagesForAsLongAsTheyWait() throws Exception {
    try (Selector selector = Selector.open()) {
      two.selectable().register(selector, SelectionKey.OP_READ);
      assertEquals(0, selector.selectNow());
      one.send(numbered(1, 8), two.address());
      assertEquals(1, selector.select(_ -> {}, Waits.PATIENCE.toMillis()));
      assertEquals(1, selector.selectNow(_ -> {}));
      assertTrue(two.tryReceive(ByteBuffer.allocate(8), envelope));
      assertEquals(0, selector.selectNow(_ -> {}));
    }
  }

  @Test
  void aCloseOrAnInterruptEndsAWait() throws Exception {
    Future<ByteBuffer> waiting = aside(() -> take(two, envelope));
    Thread.sleep(20);
    high.close();
    assertInstanceOf(
        RdmaException.class,
        assertThrows(ExecutionException.class, () -> result(waiting)).getCause());
    Thread.currentThread().interrupt();
    assertThrows(InterruptedException.class, () -> take(one, envelope));
  }

  @Test
  void clashesAndLimitsAreExplained() throws Exception {
    assertRefused(Reason.ADDRESS_IN_USE, "an address of its own", () -> cluster.node(1));
    assertRefused(Reason.ADDRESS_IN_USE, "4000", () -> high.bind(4000));
    assertThrows(
        IllegalArgumentException.class,
        () -> one.send(ByteBuffer.allocate((1 << 20) + 1), two.address()));
    RdsSocket narrow = cluster.node(4, options -> options.maxPeers(1)).bind(0);
    narrow.send(numbered(1, 8), two.address());
    assertRefused(
        Reason.LIMIT_EXCEEDED, "maxPeers", () -> narrow.send(numbered(1, 8), one.address()));
    narrow.flush(Waits.PATIENCE);
  }

  @Test
  void aFullNodeRefusesACallerAndKeepsItsPeer() throws Exception {
    RdsSocket narrow = cluster.node(4, options -> options.maxPeers(1)).bind(0);
    two.send(numbered(1, 8), narrow.address());
    assertEquals(1, take(narrow, envelope).getLong());
    one.send(numbered(2, 8), narrow.address());
    assertFalse(narrow.receive(ByteBuffer.allocate(8), envelope, Duration.ofMillis(300)));
    two.send(numbered(3, 8), narrow.address());
    assertEquals(3, take(narrow, envelope).getLong());
    assertEquals(1, one.cancel(narrow.address()));
  }

  @Test
  void aThousandBreaksAmongThreeNodesLoseDoubleAndReorderNothing() throws Exception {
    List<RdsNode> nodes = List.of(low, high, cluster.node(3));
    List<RdsSocket> sockets = nodes.stream().map(node -> node.bind(5000)).toList();
    SplittableRandom random = new SplittableRandom(Seeds.first());
    long[][] sent = new long[3][3];
    long[][] got = new long[3][3];
    ByteBuffer in = ByteBuffer.allocate(20_000);
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    for (boolean loading = true;
        loading || !Arrays.deepEquals(sent, got);
        loading = connections(nodes) < 2 * 1003) {
      assertTrue(
          System.nanoTime() < deadline,
          () -> Arrays.deepToString(sent) + Arrays.deepToString(got) + low.status().getPeers());
      int from = random.nextInt(3);
      int to = (from + 1 + random.nextInt(2)) % 3;
      for (int i = random.nextInt(8);
          loading && i >= 0 && sent[from][to] - got[from][to] < 64;
          i--) {
        sent[from][to] +=
            sockets.get(from).trySend(stamped(sent[from][to]), sockets.get(to).address()) ? 1 : 0;
      }
      if (loading
          && got[from][to] > 0
          && random.nextInt(4) == 0
          && isUp(nodes.get(from), nodes.get(to))) {
        nodes.get(from).reset(nodes.get(to).address());
      }
      while (sockets.get(to).receive(in.clear(), envelope, Duration.ofNanos(100_000))) {
        int sender = envelope.sender().getAddress().getAddress()[3] - 1;
        assertEquals(stamped(got[sender][to]++), in.flip());
      }
    }
    assertTrue(got[0][1] + got[1][2] + got[2][0] > 1000, Arrays.deepToString(got));
  }

  private static ByteBuffer stamped(long number) {
    SplittableRandom random = new SplittableRandom(number);
    byte[] data = new byte[8 + random.nextInt(1 << random.nextInt(15))];
    random.nextBytes(data);
    return ByteBuffer.wrap(data);
  }

  private static boolean isUp(RdsNode node, RdsNode other) {
    return node.status().getPeers().stream()
        .anyMatch(
            peer -> peer.connected() && peer.address().equals(other.address().getHostAddress()));
  }

  private static long connections(List<RdsNode> nodes) {
    return nodes.stream()
        .flatMap(node -> node.status().getPeers().stream())
        .mapToLong(RdsNodeMXBean.PeerStatus::connections)
        .sum();
  }
}
