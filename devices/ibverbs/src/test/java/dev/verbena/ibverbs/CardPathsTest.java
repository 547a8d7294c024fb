package dev.verbena.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Destination;
import dev.verbena.core.Gid;
import dev.verbena.core.QueuePairAddress;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RouteHeader;
import dev.verbena.core.Status;
import dev.verbena.harness.Waits;
import dev.verbena.harness.cards.Model;
import dev.verbena.linux.Errno;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a card is told of the way to its peer. */
final class CardPathsTest extends CardTestBase {
  @Test
  void aConnectionHasItsClassAndLevelAndThePeerTakesTheClassFromIt() throws Exception {
    open(Model.CONNECTX_ROCE);
    connect(DEFAULTS.trafficClass(106).serviceLevel(3));
    assertEquals(List.of(106L, 106L), fabric.seen("traffic_class"));
    assertEquals(List.of(0L, 3L), fabric.seen("sl"));
  }

  @Test
  void theProcessWideClassReachesBothEndsOfAnIwarpConnection() throws Exception {
    open(Model.IWARP);
    System.setProperty("verbena.trafficClass", "104");
    try {
      connect(DEFAULTS);
    } finally {
      System.clearProperty("verbena.trafficClass");
    }
    assertEquals(List.of(104L, 104L), fabric.seen("tos"));
  }

  @Test
  void theSubnetManagersServiceLevelStaysUnlessOneIsSet() throws Exception {
    open(Model.CONNECTX_INFINIBAND);
    connect(DEFAULTS);
    device.newDatagramEndpoint(HOST, DatagramOptions.defaults()).destination(HOST, 2, 0);
    assertEquals(List.of(1L, 1L, 1L), fabric.seen("sl"));
  }

  @Test
  void theAcknowledgementTimeoutIsRoundedUpAndBoundsTheRetries() throws Exception {
    open(Model.CONNECTX_ROCE);
    connect(DEFAULTS.ackTimeout(Duration.ofMillis(1)).peerTimeout(Duration.ofDays(1)));
    // 4.096 µs times 2^14 is 67 ms, and times 2^8 is 1.05 ms.
    assertEquals(List.of(14L, 8L), fabric.seen("timeout"));
    fabric.cutLink();
    assertTrue(client.work(1).send());
    assertEquals(Status.RETRIES_EXCEEDED, next(client, Completion::status));
  }

  @Test
  void anEndThatOnlyWaitsNoticesADeadHost() throws Exception {
    open(Model.CONNECTX_ROCE);
    connect(DEFAULTS.peerTimeout(Duration.ofMillis(1)).ackTimeout(Duration.ofMillis(1)));
    assertTrue(client.receive(1, holding("")));
    fabric.cutLink();
    assertEquals(Status.FLUSHED, next(client, Completion::status));
    assertEquals(Reason.PEER_LOST, client.failure().orElseThrow().reason());
  }

  @ParameterizedTest
  @MethodSource("dev.verbena.harness.cards.Model#served")
  void neitherProgramSeesAProbe(Model model) throws Exception {
    open(model);
    connect(DEFAULTS.peerTimeout(Duration.ofMillis(1)).sendDepth(1));
    assertTrue(server.receive(1, holding("")) && server.receive(2, holding("")));
    succeed(client, client.work(1).send());
    Waits.until(() -> fabric.seen("empty_write").size() >= 2);
    succeed(client, client.work(2).send());
    assertEquals(0, client.completions().poll(Completion::check));
    assertEquals(2, server.completions().poll(Completion::check));
  }

  @ParameterizedTest
  @EnumSource(names = {"CONNECTX_ROCE", "CONNECTX_INFINIBAND", "BROADCOM"})
  void twoEndsConnectByAddressesWithNoManager(Model model) throws Exception {
    open(model);
    fabric.fail("rdma_create_id", Errno.ENODEV);
    client = device.newConnection(DEFAULTS);
    server = device.newConnection(DEFAULTS);
    client.connect(QueuePairAddress.from(server.queuePairAddress().toBytes()));
    server.connect(client.queuePairAddress());
    assertEquals(Connection.State.CONNECTED, client.state());
    Region word = holding("", Access.REMOTE_ATOMIC);
    Region inbox = holding("");
    assertTrue(server.receive(1, inbox));
    succeed(client, client.work(1).data(holding(""), 0, 8).fetchAndAdd(word.remote(), 0, 'x'));
    succeed(client, client.work(2).data(word).send());
    succeed(server, true);
    assertEquals("x", inbox.memory().getString(0));
  }

  @Test
  void anAddressOfAnotherKindOfNetworkIsRefusedInWords() {
    open(Model.CONNECTX_INFINIBAND);
    QueuePairAddress onRoce = new QueuePairAddress(Gid.of(HOST), 0, 1024, 17, 0);
    assertFails(
        Reason.UNREACHABLE, "needs a LID", () -> device.newConnection(DEFAULTS).connect(onRoce));
  }

  @Test
  void anIwarpCardRefusesAddressesAndTheConnectionStaysNew() {
    open(Model.IWARP);
    client = device.newConnection(DEFAULTS);
    assertFails(
        Reason.UNSUPPORTED,
        "Listen and connect",
        () -> client.connect(new QueuePairAddress(Gid.of(HOST), 0, 1024, 17, 0)));
    assertEquals(Connection.State.NEW, client.state());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDatagramOnInfiniBandIsAnsweredWithOrWithoutARouteHeader(boolean header) throws Exception {
    open(Model.CONNECTX_INFINIBAND);
    if (!header) {
      fabric.omitRouteHeaders();
    }
    DatagramEndpoint asker =
        device.newDatagramEndpoint(HOST, DatagramOptions.defaults().serviceLevel(5));
    DatagramEndpoint answerer = device.newDatagramEndpoint(HOST, DatagramOptions.defaults());
    Region question = device.domain().allocate(64);
    Region answer = device.domain().allocate(64);
    assertTrue(answerer.receive(1, question) && asker.receive(2, answer));
    assertTrue(
        asker
            .work(3)
            .unsignalled()
            .send(asker.destination(HOST, answerer.number(), DatagramOptions.IP_QUEUE_KEY)));
    Destination back =
        next(
            answerer,
            received -> {
              assertEquals(header, received.hasRouteHeader());
              assertEquals(RouteHeader.BYTES, received.length());
              return answerer.senderOf(received, question.memory(), 0);
            });
    succeed(asker, answerer.work(4).data(holding("answer")).send(back));
    assertEquals("answer", answer.memory().getString(RouteHeader.BYTES));
    assertEquals(List.of(5L, 5L), fabric.seen("sl"));
  }
}
