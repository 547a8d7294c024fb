package dev.verbena.cli.transport;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import dev.verbena.core.Access;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

final class ReadBenchTest {
  private static final String SERVER = "bench_rdma -S 127.0.0.1 -p 0 -n 5";

  @Test
  void theServerReadsTheClientsTestData() throws Exception {
    try (Verbena server = Verbena.start(SERVER)) {
      Verbena.succeed("bench_rdma -c 127.0.0.1 -p " + server.awaitPort());
      assertTrue(server.expect(0).out().startsWith("5 reads of 1 MiB on shm"), server::toString);
    }
  }

  @Test
  void aClientWithMooshikasHabitsLendsZerosAndIsReleasedByOneByte() throws Exception {
    try (Verbena server = Verbena.start(SERVER);
        Transport transport = Transport.open("shm")) {
      assertEquals(1, lend(transport, server, 0).receive(transport.allocate(1 << 20)).length());
      server.expect(0);
    }
  }

  @Test
  void oneWrongByteFailsTheRun() throws Exception {
    try (Verbena server = Verbena.start(SERVER);
        Transport transport = Transport.open("shm")) {
      lend(transport, server, 1);
      assertTrue(server.expect(1).err().contains("not the client's"), server::toString);
    }
  }

  private static Peer lend(Transport transport, Verbena server, int lastByte)
      throws InterruptedException {
    Peer peer =
        transport.connect(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), server.awaitPort()));
    Buffer lent = transport.allocate(1 << 20, Access.REMOTE_READ);
    lent.memory().set(ValueLayout.JAVA_BYTE, lent.capacity() - 1, (byte) lastByte);
    peer.send(transport.allocate(16).set(peer.locate(lent)));
    return peer;
  }
}
