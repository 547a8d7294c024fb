package dev.verbena.transport;

import static dev.verbena.harness.Waits.ANY_PORT;
import static dev.verbena.harness.Waits.PATIENCE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class TransportTest {
  @AutoClose private final Transport transport = Transport.open();

  @Test
  void aServerListensOnAllThatFitAndAClientTakesTheBest() throws Exception {
    Server server = transport.listen(ANY_PORT, _ -> {});
    assertEquals(List.of("shm", "iwarp"), server.devices());
    assertEquals("shm", transport.connect(server.address()).device());
    try (Transport remote = Transport.open("iwarp")) {
      assertEquals("iwarp", remote.connect(server.address()).device());
      assertEquals("iwarp", transport.connect(remote.listen(ANY_PORT, _ -> {}).address()).device());
    }
  }

  @Test
  void aHandlerThatClosesRejects() {
    Server server = transport.listen(ANY_PORT, Peer::close);
    assertEquals(
        Reason.REJECTED,
        assertThrows(RdmaException.class, () -> transport.connect(server.address())).reason());
  }

  @Test
  void clientsBeyondTheLimitAreTurnedAway() throws Exception {
    try (Transport small =
        Transport.open(Devices.automatic(), TransportOptions.defaults().maxPeers(1))) {
      Server server = small.listen(ANY_PORT, _ -> {});
      transport.connect(server.address());
      assertEquals(
          Reason.REJECTED,
          assertThrows(RdmaException.class, () -> transport.connect(server.address())).reason());
    }
  }

  @Test
  void onlyTheAllowedClientsConnect() throws Exception {
    TransportOptions options =
        TransportOptions.defaults().allowedClients(List.of(InetAddress.ofLiteral("127.0.0.9")));
    try (Transport guarded =
            Transport.open(Devices.named("iwarp", DeviceOptions.defaults()), options);
        Transport allowed =
            Transport.open(
                Devices.automatic(), options.localAddress(new InetSocketAddress("127.0.0.9", 0)))) {
      Server server = guarded.listen(ANY_PORT, Peer::accept);
      assertThrows(RdmaException.class, () -> transport.connect(server.address()));
      assertEquals(server.address(), allowed.connect(server.address()).remoteAddress());
    }
  }

  @Test
  void aPoolIsBounded() throws Exception {
    BufferPool pool = transport.newPool(1, 8);
    Buffer only = pool.take(PATIENCE);
    assertNull(pool.poll());
    assertEquals(
        Reason.TIMED_OUT,
        assertThrows(RdmaException.class, () -> pool.take(Duration.ofMillis(5))).reason());
    only.close();
    only.close();
    assertEquals(1, pool.available());
  }

  @Test
  void aLocationHasMooshikasLayout() {
    ByteBuffer bytes =
        ByteBuffer.wrap(transport.allocate(16).set(new RemoteBuffer(1, 2, 3)).bytes())
            .order(ByteOrder.nativeOrder());
    assertEquals(List.of(1L, 2, 3), List.of(bytes.getLong(), bytes.getInt(), bytes.getInt()));
  }
}
