package dev.verbena.dat;

import static dev.verbena.harness.Waits.PATIENCE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Tls;
import dev.verbena.harness.PemIdentity;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whose requests reach a program: the allow-list, and TLS. */
final class AdmissionTest {
  private static final Registry PLAIN = Registry.ofDevices();
  private static final List<InetAddress> FRIENDS = List.of(InetAddress.ofLiteral("127.0.0.2"));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp", "roce"})
  void bothKindsOfServicePointHearOnlyAllowedClients(String device) throws Exception {
    Registry registry = PLAIN.onDevice(device, Map.of());
    try (Side server = at("127.0.0.1", registry);
        Side friend = at("127.0.0.2", registry);
        Side stranger = at("127.0.0.3", registry)) {
      for (ServicePoint point :
          List.of(
              server.adapter.createPublicServicePoint(0, server.connections, FRIENDS),
              server.adapter.createReservedServicePoint(
                  0, server.endpoint, server.connections, FRIENDS))) {
        assertTurnedAway(stranger, server, point, "");
        friend.renew();
        call(friend, point);
        ConnectionRequest request = server.news(EventNumber.CONNECTION_REQUEST).request();
        assertEquals(FRIENDS.getFirst(), request.remoteAddress().getAddress());
        request.reject(new byte[0]);
        friend.news(EventNumber.CONNECTION_PEER_REJECTED);
      }
      assertThrows(
          DatException.class,
          () -> server.adapter.createPublicServicePoint(0, server.connections, List.of()));
    }
  }

  @Test
  void overTlsTrustedEndsMeetAndOthersAreToldWhy() throws Exception {
    PemIdentity serving = PemIdentity.create(folder, "server");
    PemIdentity calling = PemIdentity.create(folder, "client");
    try (Side server = at("127.0.0.1", PLAIN.withTls(serving.trusting(calling)));
        Side client = at("127.0.0.2", PLAIN.withTls(calling.trusting(serving)));
        Side untrusted = at("127.0.0.2", PLAIN.withTls(serving.trusting(serving)));
        Side plain = at("127.0.0.2", PLAIN.onDevice("iwarp", Map.of()))) {
      ServicePoint point = server.adapter.createPublicServicePoint(0, server.connections);
      assertTurnedAway(plain, server, point, "takes only TLS");
      assertTurnedAway(untrusted, server, point, "certificate");

      call(client, point);
      ConnectionRequest request = server.news(EventNumber.CONNECTION_REQUEST).request();
      assertEquals("CN=client", request.tlsSession().orElseThrow().getPeerPrincipal().getName());
      request.accept(server.endpoint, new byte[0]);
      client.news(EventNumber.CONNECTION_ESTABLISHED);
      assertEquals(
          "CN=server", client.endpoint.tlsSession().orElseThrow().getPeerPrincipal().getName());
      server.memory.memory().setString(0, "secret");
      assertTrue(
          client.endpoint.postRdmaRead(
              client.memory, 0, 64, 1, server.memory.remote(), CompletionFlags.DEFAULT));
      client.done(1);
      assertEquals("secret", client.memory.memory().getString(0));
    }
  }

  @Test
  void aDeviceWithoutTlsDoesNotOpenOnceTlsIsAskedFor() throws Exception {
    PemIdentity own = PemIdentity.create(folder, "own");
    Tls tls = own.trusting(own);
    Registry secure = PLAIN.withTls(tls);
    for (DatException refusal :
        List.of(
            assertThrows(
                DatException.class, () -> secure.open(secure.find("shm", ApiVersion.V2_0))),
            assertThrows(
                DatException.class, () -> at("127.0.0.1", secure.onDevice("roce", Map.of()))))) {
      assertTrue(refusal.problem().contains("has no TLS"), refusal::getMessage);
    }
  }

  /** Opens an entry of uDAPL's, which leaves the device to the registry. */
  private static Side at(String address, Registry registry) {
    return new Side(
        registry.open(
            new ProviderEntry(
                "site",
                ApiVersion.V2_0,
                ThreadSafety.THREADSAFE,
                true,
                "libdaplofa.so.2",
                "dapl.2.0",
                address + " 0",
                "")));
  }

  private static void call(Side client, ServicePoint point) {
    client.endpoint.connect(
        InetAddress.ofLiteral("127.0.0.1"), point.qualifier(), PATIENCE, new byte[0]);
  }

  private static void assertTurnedAway(Side client, Side server, ServicePoint point, String words)
      throws InterruptedException {
    client.renew();
    call(client, point);
    String message =
        client.news(EventNumber.CONNECTION_NON_PEER_REJECTED).failure().orElseThrow().getMessage();
    assertTrue(message.contains(words), message);
    assertEquals(0, server.connections.pending());
  }
}
