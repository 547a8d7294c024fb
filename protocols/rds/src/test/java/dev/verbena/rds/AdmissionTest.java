package dev.verbena.rds;

import static dev.verbena.rds.Cluster.address;
import static dev.verbena.rds.Cluster.assertRefused;
import static dev.verbena.rds.Cluster.numbered;
import static dev.verbena.rds.Cluster.take;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Tls;
import dev.verbena.harness.PemIdentity;
import dev.verbena.harness.Waits;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which nodes become peers: the allow-list, and TLS. */
final class AdmissionTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "shm", "iwarp", "roce"})
  void onlyAllowedAddressesAndTheNodeItselfArePeers(String carrier) throws Exception {
    try (Cluster cluster = new Cluster(carrier)) {
      RdsNode node = cluster.node(2, options -> options.allowedPeers(List.of(address(3))));
      RdsSocket guarded = node.bind(4000);
      // On TCP a lower address connects, and a higher one asks to be called.
      for (int number : new int[] {1, 4}) {
        RdsSocket stranger = cluster.node(number).bind(0);
        assertTurnedAway(stranger, guarded, "127.0.0.2");
        assertRefused(
            Reason.PERMISSION_DENIED,
            "allowedPeers",
            () -> guarded.send(numbered(0, 8), stranger.address()));
      }
      assertEquals(List.of(), node.status().getPeers());
      cluster.node(3).bind(0).send(numbered(3, 8), guarded.address());
      assertEquals(3, take(guarded, new Envelope()).getLong());
      guarded.send(numbered(2, 8), guarded.address());
      assertEquals(2, take(guarded, new Envelope()).getLong());
    }
  }

  @Test
  void onlyNodesOfOneTypeOfServiceArePeers() throws Exception {
    try (Cluster cluster = new Cluster("iwarp")) {
      RdsSocket typed = cluster.node(2, options -> options.typeOfService(32)).bind(4000);
      assertTurnedAway(cluster.node(1).bind(0), typed, "127.0.0.2");
      cluster
          .node(3, options -> options.typeOfService(32))
          .bind(0)
          .send(numbered(3, 8), typed.address());
      assertEquals(3, take(typed, new Envelope()).getLong());
    }
  }

  @Test
  void overTlsMessagesAndRdmaWorkAndEachNodeKnowsItsPeer() throws Exception {
    PemIdentity first = PemIdentity.create(folder, "first");
    PemIdentity second = PemIdentity.create(folder, "second");
    try (Cluster cluster = new Cluster("iwarp");
        // On loopback the choice would be shm, were it not for TLS.
        RdsNode low =
            RdsNode.open(
                address(1),
                RdsOptions.defaults().carrierPort(cluster.port).tls(first.trusting(second)))) {
      RdsNode high = cluster.node(2, options -> options.tls(second.trusting(first)));
      RdsSocket owner = low.bind(4000);
      RdsSocket reader = high.bind(4000);
      Mapping text = owner.allocate(64, MapFlag.READ);
      text.memory().setString(0, "secret");
      owner.send(numbered(1, 8), reader.address(), new Rdma().cookie(text.cookie()));
      Envelope envelope = new Envelope();
      assertEquals(1, take(reader, envelope).getLong());
      Mapping copy = reader.allocate(64);
      reader.send(
          numbered(2, 8),
          owner.address(),
          new Rdma().read(envelope.cookie(), 0, copy, 0, 64).fenced());
      assertEquals(2, take(owner, envelope).getLong());
      assertEquals("secret", copy.memory().getString(0));
      assertEquals(
          "CN=second", low.tlsSession(address(2)).orElseThrow().getPeerPrincipal().getName());
      assertEquals(
          "CN=first", high.tlsSession(address(1)).orElseThrow().getPeerPrincipal().getName());
      assertEquals(Optional.empty(), low.tlsSession(address(3)));
    }
  }

  @Test
  void aPlainNodeAndAnUntrustedOneAreToldWhy() throws Exception {
    PemIdentity own = PemIdentity.create(folder, "own");
    Tls untrusted = PemIdentity.create(folder, "stranger").trusting(own);
    try (Cluster cluster = new Cluster("iwarp")) {
      RdsSocket guarded = cluster.node(1, options -> options.tls(own.trusting(own))).bind(4000);
      RdsSocket plain = cluster.node(2).bind(4000);
      assertTurnedAway(plain, guarded, "takes only TLS");
      assertTurnedAway(guarded, plain, "has no TLS");
      assertTurnedAway(
          cluster.node(3, options -> options.tls(untrusted)).bind(0), guarded, "certificate");
    }
  }

  @Test
  void noLaterOptionTakesTlsAway() throws Exception {
    PemIdentity own = PemIdentity.create(folder, "own");
    Tls tls = own.trusting(own);
    for (RdsOptions secure :
        List.of(
            RdsOptions.defaults().tls(tls),
            RdsOptions.defaults().device("iwarp", DeviceOptions.defaults().tls(tls)))) {
      assertThrows(IllegalArgumentException.class, () -> RdsNode.open(address(1), secure.tcp()));
      String message =
          assertThrows(RdmaException.class, () -> RdsNode.open(address(1), secure.device("roce")))
              .getMessage();
      assertTrue(message.contains("has no TLS"), message);
    }
  }

  /** Sends, waits for a failed attempt whose reason has the words, and takes the message back. */
  private static void assertTurnedAway(RdsSocket from, RdsSocket to, String words)
      throws InterruptedException {
    from.send(numbered(0, 8), to.address());
    Waits.until(
        () ->
            String.valueOf(
                    assertThrows(RdmaException.class, () -> from.flush(Duration.ZERO)).getCause())
                .contains(words));
    assertFalse(to.tryReceive(ByteBuffer.allocate(8), new Envelope()));
    assertEquals(1, from.cancel(to.address()));
  }
}
