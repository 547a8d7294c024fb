package dev.verbena.cli.dat;

import static dev.verbena.dat.CompletionFlags.DEFAULT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.Privilege;
import dev.verbena.dat.Registry;
import dev.verbena.dat.RemoteTriplet;
import dev.verbena.dat.v20.Dat20;
import dev.verbena.dat.v20.Extensions;
import dev.verbena.harness.Waits;
import java.net.InetAddress;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** dtestx against a peer with uDAPL's steps, which is late for each. */
final class PausedPeerTest {
  private static final long QUALIFIER = 28112;
  private static final long PAUSE_MS = 150;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void dtestxWaitsForEachStep(boolean serves) throws Exception {
    Session server = new Session(Dat20.open(Registry.ofDevices(), "shm"), true);
    Session client = new Session(Dat20.open(Registry.ofDevices(), "shm"), false);
    try {
      server.listen(QUALIFIER);
      Future<Boolean> connected =
          Waits.aside(
              () -> {
                client.connect(
                    InetAddress.getLoopbackAddress(), QUALIFIER, new byte[0], new byte[0]);
                return true;
              });
      server.until("the request", () -> server.tryAccept(request -> new byte[0]));
      Waits.result(connected);
      Future<Boolean> passed =
          Waits.aside(
              () -> {
                new DtestxCommand().run(serves ? server : client);
                return true;
              });
      playLate(serves ? client : server);
      assertTrue(Waits.result(passed));
    } finally {
      client.close();
      server.close();
    }
  }

  /** Where uDAPL's end sleeps to give the other time, this waits for what the other does then. */
  private static void playLate(Session session) throws InterruptedException {
    boolean server = session.isServer;
    LocalMemoryRegion local = session.allocate(256);
    LocalMemoryRegion lent = session.allocate(256, Privilege.REMOTE_ATOMIC);
    session.expectTriplet();
    session.tell(lent);
    RemoteTriplet theirs = session.hear();
    local.memory().setString(0, server ? "Server data" : "Client written data");
    assertTrue(
        Extensions.postRdmaWriteImmediate(
            session.endpoint, local, 0, 256, 0, theirs, server ? 0x1111 : 0x7777, DEFAULT));
    session.finished();
    session.received();

    Thread.sleep(PAUSE_MS);
    lent.memory().set(JAVA_LONG, 0, server ? 0x12345 : 0x54321);
    awaitPeer(session, local, theirs, server ? 0x54321 : 0x12345);
    assertTrue(
        Extensions.postCompareAndSwap(
            session.endpoint,
            server ? 0x654321 : 0x12345,
            server ? 0x6789a : 0x98765,
            local,
            0,
            0,
            theirs,
            DEFAULT));
    session.finished();
    assertEquals(server ? 0x54321 : 0x12345, word(local));
    if (server) {
      Waits.until(() -> word(lent) == 0x98765);
    } else {
      awaitPeer(session, local, theirs, 0x10);
    }

    Thread.sleep(PAUSE_MS);
    assertEquals(server ? 0x98765 : 0x54321, word(lent));
    lent.memory().set(JAVA_LONG, 0, server ? 0x10 : 0x100);
    if (server) {
      awaitPeer(session, local, theirs, 0x100);
    }
    long amount = server ? 0x100 : 0x10;
    for (int i = 1; i <= 2; i++) {
      Thread.sleep(PAUSE_MS);
      assertTrue(
          Extensions.postFetchAndAdd(session.endpoint, amount, local, 0, 0, theirs, DEFAULT));
      session.finished();
      assertEquals(i * amount, word(local));
    }
    Waits.until(() -> word(lent) == (server ? 0x30 : 0x300));
  }

  /** Waits for the peer's word to have a value, and then pauses. */
  private static void awaitPeer(
      Session session, LocalMemoryRegion local, RemoteTriplet theirs, long value)
      throws InterruptedException {
    long startNs = System.nanoTime();
    do {
      assertTrue(System.nanoTime() - startNs < Waits.PATIENCE.toNanos(), "The word never changed");
      assertTrue(session.endpoint.postRdmaRead(local, 0, 8, 0, theirs, DEFAULT));
      session.finished();
      Thread.sleep(1);
    } while (word(local) != value);
    Thread.sleep(PAUSE_MS);
  }

  private static long word(LocalMemoryRegion region) {
    return region.memory().get(JAVA_LONG, 0);
  }
}
