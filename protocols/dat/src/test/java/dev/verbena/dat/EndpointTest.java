package dev.verbena.dat;

import static dev.verbena.dat.CompletionFlags.DEFAULT;
import static dev.verbena.harness.Waits.PATIENCE;
import static dev.verbena.harness.Waits.aside;
import static dev.verbena.harness.Waits.result;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.dat.v12.Dat12;
import dev.verbena.dat.v20.Dat20;
import dev.verbena.dat.v20.Extensions;
import dev.verbena.harness.Garbage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** A 2.0 client and a 1.2 server, in one JVM. */
@ParameterizedClass
@ValueSource(strings = {"shm", "iwarp", "roce"})
final class EndpointTest {
  private static final Registry DEVICES = Registry.ofDevices();

  @AutoClose private final Side client;
  @AutoClose private final Side server;
  private final DatEvent event = DatEvent.create();

  EndpointTest(String device) {
    client = new Side(Dat20.open(DEVICES, device));
    server = new Side(Dat12.open(DEVICES, device));
  }

  @Test
  void sendsWritesAndReadsMoveTheirBytes() throws Exception {
    assertTrue(
        server.endpoint.postReceive(
            List.of(new LocalTriplet(server.memory, 0, 2), new LocalTriplet(server.memory, 2, 6)),
            1));
    connect();
    client.memory.memory().setString(0, "hello");
    assertTrue(client.endpoint.postSend(client.memory, 0, 6, 2, CompletionFlags.SUPPRESS));
    assertEquals(6, server.done(1).length());
    assertTrue(
        client.endpoint.postRdmaWrite(
            client.memory, 0, 6, 3, server.memory.remote().slice(8, 6), DEFAULT));
    assertTrue(
        client.endpoint.postRdmaRead(
            client.memory, 16, 16, 4, server.memory.remote(), CompletionFlags.BARRIER_FENCE));
    assertEquals(DtoType.RDMA_WRITE, client.done(3).type());
    assertEquals(16, client.done(4).length());
    assertEquals(
        "hello hello",
        client.memory.memory().getString(16) + " " + client.memory.memory().getString(24));
  }

  @Test
  void theExtensionsAreForVersionTwoAlone() throws Exception {
    try (Side other = new Side(Dat20.open(DEVICES, client.adapter.attributes().name()))) {
      client.connectTo(other, Side.LOOPBACK);
      RemoteTriplet word = other.memory.remote();
      assertTrue(
          Extensions.postFetchAndAdd(client.endpoint, 5, client.memory, 0, 1, word, DEFAULT));
      assertTrue(
          Extensions.postCompareAndSwap(client.endpoint, 5, 9, client.memory, 8, 2, word, DEFAULT));
      client.done(1);
      assertEquals(EventNumber.EXTENSION_COMPLETION, client.done(2).number());
      assertEquals(
          List.of(5L, 9L),
          List.of(
              client.memory.memory().get(JAVA_LONG, 8), other.memory.memory().get(JAVA_LONG, 0)));
      assertType(
          DatException.Type.MODEL_NOT_SUPPORTED,
          () -> Extensions.postFetchAndAdd(server.endpoint, 1, server.memory, 0, 1, word, DEFAULT));
    }
  }

  @Test
  void aRemoteRegionLendsUntilItIsBoundAgain() throws Exception {
    connect();
    RemoteMemoryRegion window = server.zone.createRemoteRegion();
    assertTrue(
        window.bind(
            new LocalTriplet(server.memory, 8, 8),
            Set.of(Privilege.REMOTE_WRITE),
            server.endpoint,
            1,
            DEFAULT));
    assertEquals(EventNumber.RMR_BIND_COMPLETION, server.done(1).number());
    RemoteTriplet lent = window.remote().orElseThrow();
    assertTrue(client.endpoint.postRdmaWrite(client.memory, 0, 8, 2, lent, DEFAULT));
    client.done(2);
    assertType(DatException.Type.INVALID_STATE, server.memory::free);
    assertTrue(
        window.bind(new LocalTriplet(server.memory, 0, 0), Set.of(), server.endpoint, 3, DEFAULT));
    server.done(3);
    assertTrue(client.endpoint.postRdmaWrite(client.memory, 0, 8, 4, lent, DEFAULT));
    client.done(4, DtoStatus.REMOTE_ACCESS);
    client.news(EventNumber.CONNECTION_BROKEN);
  }

  @Test
  void aGracefulDisconnectFinishesItsRequestsAndAResetStartsAfresh() throws Exception {
    connect();
    assertTrue(client.endpoint.postSend(client.memory, 0, 1, 1, CompletionFlags.SUPPRESS));
    client.endpoint.disconnect(CloseFlag.GRACEFUL);
    assertEquals(Endpoint.State.DISCONNECT_PENDING, client.endpoint.state());
    assertTrue(server.endpoint.postReceive(server.memory, 0, 8, 2));
    assertTrue(server.endpoint.postReceive(server.memory, 0, 8, 3));
    server.done(2);
    server.done(3, DtoStatus.FLUSHED);
    for (Side side : List.of(client, server)) {
      side.news(EventNumber.CONNECTION_DISCONNECTED);
      assertEquals(Endpoint.State.DISCONNECTED, side.endpoint.state());
      side.endpoint.reset();
    }
    connect();
  }

  @Test
  void anAbruptDisconnectFlushes() throws Exception {
    connect();
    for (int i = 0; i < 9; i++) {
      assertEquals(i < 8, client.endpoint.postSend(client.memory, 0, 1, i, DEFAULT));
    }
    client.endpoint.disconnect(CloseFlag.ABRUPT);
    for (int i = 0; i < 8; i++) {
      client.done(i, DtoStatus.FLUSHED);
    }
    server.news(EventNumber.CONNECTION_DISCONNECTED);
  }

  @Test
  void aReservedServicePointHoldsItsEndpointAndCanReject() throws Exception {
    ServicePoint point =
        server.adapter.createReservedServicePoint(
            ServicePoint.ANY_QUALIFIER, server.endpoint, server.connections);
    assertEquals(Endpoint.State.RESERVED, server.endpoint.state());
    long qualifier = point.qualifier();
    client.endpoint.connect(Side.LOOPBACK, qualifier, PATIENCE, new byte[0]);
    ConnectionRequest request = server.news(EventNumber.CONNECTION_REQUEST).request();
    assertEquals(Optional.of(server.endpoint), request.reservedEndpoint());
    request.reject(new byte[] {7});
    assertEquals(7, client.news(EventNumber.CONNECTION_PEER_REJECTED).privateData()[0]);
    assertEquals(Endpoint.State.UNCONNECTED, server.endpoint.state());
    point.close();
    client.endpoint.reset();
    client.endpoint.connect(Side.LOOPBACK, qualifier, PATIENCE, new byte[0]);
    client.news(EventNumber.CONNECTION_NON_PEER_REJECTED);
  }

  @Test
  void aWaitHasAThresholdAndATimeoutAndANotificationObjectNamesTheDispatcher() throws Exception {
    NotificationObject bell = server.adapter.createNotificationObject();
    server.transfers.setNotificationObject(bell);
    assertTrue(server.endpoint.postReceive(server.memory, 0, 8, 1));
    connect();
    assertEquals(Optional.empty(), bell.await(Duration.ofMillis(5)));
    assertTrue(client.endpoint.postSend(client.memory, 0, 1, 2, DEFAULT));
    assertEquals(Optional.of(server.transfers), bell.await(PATIENCE));
    assertFalse(server.transfers.await(Duration.ofMillis(5), 2, event));
    Future<Boolean> waiting = aside(() -> server.transfers.await(PATIENCE, 2, event));
    assertTrue(server.transfers.postSoftwareEvent("hint"));
    assertTrue(result(waiting));
    assertEquals(1, server.transfers.pending());
  }

  @Test
  void aSharedQueueServesItsEndpointAndWarnsWhenLow() throws Exception {
    SharedReceiveQueue shared = server.zone.createSharedReceiveQueue(4, 1);
    assertTrue(shared.postReceive(server.memory, 0, 8, 1));
    shared.setLowWatermark(1);
    server.endpoint =
        server.adapter.createEndpoint(
            server.zone,
            server.transfers,
            server.transfers,
            server.connections,
            shared,
            EndpointAttributes.defaults());
    connect();
    assertTrue(client.endpoint.postSend(client.memory, 0, 1, 2, DEFAULT));
    assertSame(server.endpoint, server.done(1).endpoint());
    assertTrue(server.adapter.asyncEvents().await(PATIENCE, event));
    assertEquals(EventNumber.SRQ_LOW_WATERMARK, event.number());
  }

  @Test
  void mistakesCarryTheirType() throws Exception {
    assertEquals(
        DatException.Subtype.INVALID_STATE_EP_UNCONNECTED,
        assertThrows(
                DatException.class, () -> client.endpoint.postSend(client.memory, 0, 1, 1, DEFAULT))
            .subtype());
    connect();
    assertType(DatException.Type.INVALID_STATE, client.zone::free);
    assertType(
        DatException.Type.PRIVILEGES_VIOLATION,
        () -> client.endpoint.postReceive(client.zone.allocate(8, Privilege.LOCAL_READ), 0, 8, 1));
    assertType(
        DatException.Type.PROTECTION_VIOLATION,
        () ->
            assertTrue(
                client.endpoint.postSend(
                    client.adapter.createProtectionZone().allocate(8, Privilege.all()),
                    0,
                    8,
                    1,
                    DEFAULT)));
    assertType(
        DatException.Type.LENGTH_ERROR,
        () ->
            assertTrue(
                client.endpoint.postRdmaWrite(
                    client.memory, 0, 9, 1, server.memory.remote().slice(0, 8), DEFAULT)));
  }

  @Test
  void transfersAllocateNothing() throws Exception {
    connect();
    RemoteTriplet target = server.memory.remote();
    Garbage.assertNone(
        5000,
        () -> {
          for (int i = 0; i < 5000; i++) {
            assertTrue(client.endpoint.postRdmaWrite(client.memory, 0, 8, i, target, DEFAULT));
            while (!client.transfers.dequeue(event)) {
              server.transfers.dequeue(event);
            }
          }
        });
  }

  private void connect() throws InterruptedException {
    client.connectTo(server, Side.LOOPBACK);
  }

  private static void assertType(DatException.Type type, Executable mistake) {
    assertEquals(type, assertThrows(DatException.class, mistake).type());
  }
}
