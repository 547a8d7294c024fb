package dev.verbena.testkit.conformance;

import static dev.verbena.core.Capability.DATAGRAMS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Advertisement;
import dev.verbena.core.Capability;
import dev.verbena.core.Counter;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Destination;
import dev.verbena.core.Gid;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RouteHeader;
import dev.verbena.core.SharedReceiveQueue;
import dev.verbena.core.Status;
import dev.verbena.testkit.conformance.Station.Card;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** Datagrams between two endpoints, and service lookup. The network must lose nothing when idle. */
abstract class DatagramTests extends Topic {
  @Check(Place.ONE_PROCESS)
  void anEndpointIsMadeOrRefusedInWords() {
    Executable make =
        () -> near.device().newDatagramEndpoint(subject.address(), DatagramOptions.defaults());
    if (near.device().supports(DATAGRAMS)) {
      DatagramEndpoint endpoint = Station.at(near).endpoint();
      assertEquals(subject.address(), endpoint.address());
      assertTrue(List.of(256, 512, 1024, 2048, 4096).contains(endpoint.maxMessage()));
      assertTrue(endpoint.number() > 1 && endpoint.number() < Destination.MULTICAST_QUEUE_PAIR);
    } else {
      assertMentions(near.device().name(), assertFails(Reason.UNSUPPORTED, make));
    }
  }

  @Check
  void messagesUpToTheMtuArriveWholeAndOneMoreByteIsRefused() throws Exception {
    Card card = farStation(7);
    Station station = Station.at(near);
    Destination there = station.destination(card);
    int mtu = station.endpoint().maxMessage();
    Region tooLong = near.allocate(mtu + 1L);
    assertMentions(
        mtu,
        assertFails(
            Reason.LIMIT_EXCEEDED, () -> station.endpoint().work(1).data(tooLong).send(there)));
    for (int size : new int[] {0, 1, 2, 3, 100, mtu - 1, mtu}) {
      station.send(there, size + 1, size);
      far.run(end -> Station.of(end).expect(size + 1, size));
    }
    assertEquals(7, station.endpoint().count(Counter.SENDS));
    assertEquals(7, (long) far.ask(end -> Station.of(end).endpoint().count(Counter.RECEIVES)));
  }

  @Check
  void theRouteHeaderNamesBothEndsAndLeadsBackToTheSender() throws Exception {
    Card card = farStation(1);
    Station station = Station.at(near, options -> options.trafficClass(0x68)).post(1);
    Card sender = station.card();
    station.send(station.destination(card), 1, 10);
    far.run(
        end -> {
          Station here = Station.of(end);
          here.expect(
              1,
              10,
              (received, buffer) -> {
                assertEquals(sender.number(), received.sourceQueuePair());
                assertTrue(received.hasRouteHeader());
                assertEquals(Gid.of(sender.address()), RouteHeader.source(buffer, 0));
                assertEquals(Gid.of(card.address()), RouteHeader.destination(buffer, 0));

                assertEquals(0x68, RouteHeader.trafficClass(buffer, 0) & 0xfc);
                end.keep(here.endpoint().senderOf(received, buffer, 0));
              });
          here.send(end.kept(Destination.class), 2, 20);
        });
    station.expect(2, 20);
  }

  @Check
  void aDatagramForOnePeerHasTheTtl() throws Exception {
    Card card = farStation(1);
    Station station = Station.at(near, options -> options.hopLimit(9));
    station.send(station.destination(card), 1, 10);
    far.run(
        end ->
            Station.of(end)
                .expect(1, 10, (_, buffer) -> assertEquals(9, RouteHeader.hopLimit(buffer, 0))));
  }

  @Check
  void aDatagramWithAnotherKeyOrNumberIsNotDelivered() throws Exception {
    need(DATAGRAMS);
    Card card = far.ask(end -> Station.at(end, options -> options.queueKey(77)).post(3).card());
    Station station = Station.at(near);
    station.send(station.destination(new Card(card.address(), card.number(), 78)), 1, 8);
    station.send(station.destination(new Card(card.address(), card.number() ^ 0x1_0000, 77)), 2, 8);
    station.send(station.destination(card), 3, 8);
    far.run(end -> Station.of(end).expect(3, 8));
  }

  @Check
  void aBatchCanGatherGoInlineAndHaveSeveralDestinations() throws Exception {
    Card card = farStation(2);
    Station neighbour = Station.at(near).post(1);
    Station station = Station.at(near, options -> options.maxPieces(2));
    Destination there = station.destination(card);
    Destination beside = station.destination(neighbour.card());
    Region data = near.filled(200, 1);
    DatagramEndpoint endpoint = station.endpoint();
    assertTrue(
        endpoint
            .work(1)
            .data(data, 0, 77)
            .data(data, 77, 123)
            .unsignalled()
            .batched()
            .sendWithImmediate(there, 1));
    assertTrue(
        endpoint
            .work(2)
            .inline(Bytes.pattern(2, 30), 0, 30)
            .unsignalled()
            .batched()
            .sendWithImmediate(beside, 2));
    assertTrue(endpoint.work(3).data(data, 0, 5).batched().send(there));
    endpoint.submit();
    station.nextSend(3, 5);
    neighbour.expect(2, 30);
    far.run(
        end -> {
          Station.of(end).expect(1, 200);
          Station.of(end).next((received, _) -> assertFalse(received.hasImmediate()));
        });
  }

  @Check(Place.ONE_PROCESS)
  void aFullSendQueueIsReportedAsAValue() throws Exception {
    Card card = farStation(3);
    Station station = Station.at(near, options -> options.sendDepth(2));
    Destination there = station.destination(card);
    assertTrue(station.endpoint().work(1).send(there));
    assertTrue(station.endpoint().work(2).send(there));
    assertFalse(station.endpoint().work(3).send(there));
    station.nextSend(1, 0);
    assertTrue(station.endpoint().work(3).send(there));
  }

  @Check(Place.ONE_PROCESS)
  void endpointsCanShareReceives() throws Exception {
    need(DATAGRAMS);
    need(Capability.SHARED_RECEIVE_QUEUES);
    SharedReceiveQueue shared = near.device().domain().newSharedReceiveQueue(2, 1);
    Station sender = Station.at(near);
    for (int id = 1; id <= 2; id++) {
      DatagramEndpoint endpoint =
          Station.at(near, options -> options.sharedReceives(shared)).endpoint();
      Region buffer = near.allocate(RouteHeader.BYTES + 8);
      assertTrue(shared.receive(id, buffer));
      sender.send(sender.destination(Station.of(near).card()), id, 8);
      near.await(
          endpoint.receiveCompletions(),
          received -> {
            received.check();
            assertSame(endpoint, received.queuePair());
          });
      Bytes.assertPattern(id, buffer.memory().asSlice(RouteHeader.BYTES));
    }
  }

  @Check
  void aServiceIsFoundUntilItsAdvertisementIsClosed() throws Exception {
    Card card = farStation(1);
    InetSocketAddress service =
        far.ask(end -> end.keep(Station.of(end).endpoint().advertise(0)).address());
    far.run(
        end ->
            assertFails(
                Reason.ADDRESS_IN_USE,
                () -> Station.of(end).endpoint().advertise(service.getPort())));
    Station station = Station.at(near);
    Destination found = station.endpoint().lookUp(service);
    assertEquals(card, new Card(found.address(), found.queuePair(), found.queueKey()));
    station.send(found, 1, 50);
    far.run(end -> Station.of(end).expect(1, 50));

    far.run(end -> end.kept(Advertisement.class).close());
    assertMentions(
        service.getPort(), assertFails(Reason.REFUSED, () -> station.endpoint().lookUp(service)));
  }

  @Check(Place.ONE_PROCESS)
  void aDestinationThatCannotWorkIsRefusedInWords() throws Exception {
    Card card = farStation(0);
    DatagramEndpoint endpoint = Station.at(near).endpoint();
    boolean ipv6 = card.address() instanceof Inet6Address;
    InetAddress group = InetAddress.ofLiteral(ipv6 ? "ff15::1" : "239.255.0.1");
    InetAddress otherKind = InetAddress.ofLiteral(ipv6 ? "127.0.0.1" : "::1");
    assertMentions("join it", assertWrong(() -> endpoint.destination(group, 2, 0)));
    assertMentions("0x1", assertWrong(() -> endpoint.destination(card.address(), 1, 0)));
    assertMentions("reserved", assertWrong(() -> endpoint.destination(card.address(), 2, -1)));
    assertMentions(
        "IPv6", assertFails(Reason.UNREACHABLE, () -> endpoint.destination(otherKind, 2, 0)));

    Destination foreign = Station.at(near).destination(card);
    assertMentions("another endpoint", assertWrong(() -> endpoint.work(1).send(foreign)));
    foreign.close();
    assertFails(Reason.CLOSED, () -> Station.of(near).endpoint().work(1).send(foreign));
  }

  @Check(Place.ONE_PROCESS)
  void closingFlushesTheReceivesAndClosesTheDestinations() throws Exception {
    Card card = farStation(0);
    Station station = Station.at(near).post(2);
    DatagramEndpoint endpoint = station.endpoint();
    Destination there = station.destination(card);
    int port = endpoint.advertise(0).address().getPort();
    endpoint.close();
    endpoint.close();
    List<Long> flushed = new ArrayList<>();
    while (flushed.size() < 2) {
      near.await(
          endpoint.receiveCompletions(),
          completion -> {
            assertEquals(Status.FLUSHED, completion.status());
            flushed.add(completion.id());
          });
    }
    assertEquals(List.of(0L, 1L), flushed);
    assertFails(Reason.CLOSED, () -> endpoint.work(1).send(there));
    assertFails(Reason.CLOSED, () -> station.destination(card));
    assertEquals(port, Station.at(near).endpoint().advertise(port).address().getPort());
  }

  /** Skips the test unless both ends have datagrams, and makes the far end's station. */
  private Card farStation(int receives) throws Exception {
    need(DATAGRAMS);
    return far.ask(end -> Station.at(end).post(receives).card());
  }

  private static Throwable assertWrong(Executable call) {
    return assertThrows(IllegalArgumentException.class, call);
  }
}
