package dev.verbena.cli.transport;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import dev.verbena.harness.Seeds;
import dev.verbena.harness.Waits;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class RcatTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp", "roce"})
  void aGibibyteComesThroughWithItsChecksum(String device) throws Exception {
    try (Verbena server =
            Verbena.start(
                "rcat -s -p 0 --device " + device,
                builder -> builder.redirectOutput(ProcessBuilder.Redirect.PIPE));
        Verbena client =
            Verbena.start("rcat -c 127.0.0.1 --device " + device + " -p " + server.awaitPort())) {
      server.process().getOutputStream().close();
      CheckedInputStream arriving =
          new CheckedInputStream(server.process().getInputStream(), new CRC32C());
      FutureTask<Long> count =
          new FutureTask<>(() -> arriving.transferTo(OutputStream.nullOutputStream()));
      Thread.ofPlatform().start(count);
      RandomGenerator random = new SplittableRandom(Seeds.first());
      CRC32C sum = new CRC32C();
      try (OutputStream leaving =
          new CheckedOutputStream(client.process().getOutputStream(), sum)) {
        byte[] chunk = new byte[1 << 20];
        for (int i = 0; i < 1024; i++) {
          random.nextBytes(chunk);
          leaving.write(chunk);
        }
      }
      assertEquals(1L << 30, count.get());
      assertEquals(sum.getValue(), arriving.getChecksum().getValue());
      client.expect(0);
      server.expect(0);
    }
  }

  @ParameterizedTest
  @CsvSource({"1048577, 1", "0, 3000000", "0, 0"})
  void bothWaysAtOnceAndALoneZeroIsData(int up, int down) throws Exception {
    try (Verbena server = Verbena.start("rcat -s -p 0", zeros(down));
        Verbena client = Verbena.start("rcat -c localhost -p " + server.awaitPort(), zeros(up))) {
      assertEquals("\0".repeat(down), client.expect(0).out());
      assertEquals("\0".repeat(up), server.expect(0).out());
    }
  }

  @Test
  void aPipeIsReadToItsEndHoweverLateItSpeaks() throws Exception {
    try (Verbena server = Verbena.start("rcat -s -p 0");
        Verbena client = Verbena.start("rcat -c localhost -p " + server.awaitPort(), zeros(5))) {
      server.await("\0\0\0\0\0");
      assertFalse(server.process().waitFor(3, TimeUnit.SECONDS));
      server.process().outputWriter().append("late").close();
      assertEquals("late", client.expect(0).out());
      server.expect(0);
    }
  }

  @Test
  void anEndThatIsToldNotToReadStdinEndsWithItsPeer() throws Exception {
    try (Verbena server = Verbena.start("rcat -s -d -p 0");
        Verbena client = Verbena.start("rcat -c localhost -p " + server.awaitPort(), zeros(5))) {
      client.expect(0);
      assertEquals(5, server.expect(0).out().length());
    }
  }

  @Test
  void anEndThatIsToldToQuitDoesNotWaitForItsPeer() throws Exception {
    try (Verbena server = Verbena.start("rcat -s -p 0");
        Verbena client =
            Verbena.start("rcat -q 0 -c localhost -p " + server.awaitPort(), zeros(5))) {
      client.expect(0);
      assertEquals(5, server.expect(0).out().length());
    }
  }

  @ParameterizedTest
  @CsvSource({"shm, true", "iwarp, true", "roce, true", "shm, false"})
  void aPeerThatDiesOrIsStoppedIsAFailure(String device, boolean killed) throws Exception {
    try (Verbena server = Verbena.start("rcat -s -p 0 --device " + device);
        Verbena client =
            Verbena.start("rcat -c 127.0.0.1 --device " + device + " -p " + server.awaitPort())) {
      client.process().outputWriter().append("hello").flush();
      server.await("hello");
      if (killed) {
        client.process().toHandle().destroyForcibly();
      } else {
        assertTrue(client.interrupt().expect(0).err().contains("received 0"));
      }
      assertTrue(server.expect(1).err().contains("127.0.0.1"), server::toString);
    }
  }

  @Test
  void aPeerWithMooshikasHabitsIsServed() throws Exception {
    try (Verbena server = Verbena.start("rcat -s -p 0");
        Transport transport = Transport.open()) {
      Peer peer =
          transport.connect(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), server.awaitPort()));
      assertEquals(0, peer.receive(transport.allocate(8)).length());
      peer.send(transport.allocate(1));
      peer.send(transport.allocate(8).set("plain"));
      assertArrayEquals(new byte[1], peer.receive(transport.allocate(8)).bytes());
      peer.close();
      assertEquals("plain", server.expect(0).out());
    }
  }

  @Test
  void aClientWithNoInputHearsAServerWithMooshikasHabitsOut() throws Exception {
    try (Transport transport = Transport.open("shm")) {
      CompletableFuture<Peer> accepted = new CompletableFuture<>();
      try (Verbena client =
          Verbena.start("rcat -d -v -c 127.0.0.1 -p " + serve(transport, accepted))) {
        Peer peer = Waits.result(accepted);
        assertEquals(0, peer.receive(transport.allocate(8)).length());
        peer.send(transport.allocate(1));
        assertFalse(client.process().waitFor(Duration.ofMillis(300)), client::toString);
        peer.send(transport.allocate(8).set("late"));
        assertArrayEquals(new byte[1], peer.receive(transport.allocate(8)).bytes());
        peer.close();
        assertEquals("late", client.expect(0).out());
        assertTrue(client.err().contains("sent 0 bytes, received 4"), client::toString);
      }
    }
  }

  @Test
  void aPeerThatLeavesWithoutAWordLeavesTheInputUnsent() throws Exception {
    try (Verbena server = Verbena.start("rcat -S 127.0.0.1 -p 0");
        Transport transport = Transport.open("shm")) {
      Peer peer =
          transport.connect(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), server.awaitPort()));
      // More than a pipe holds, so the write ends only once rcat has read some.
      server.process().getOutputStream().write(new byte[(64 << 10) + 1]);
      server.process().getOutputStream().flush();
      assertEquals(0, peer.receive(transport.allocate(8)).length());
      peer.close();
      assertTrue(server.expect(1).err().contains("disconnected early"), server::toString);
    }
  }

  @Test
  void messagesFitTheBlockSize() throws Exception {
    try (Transport transport = Transport.open("shm")) {
      CompletableFuture<Peer> accepted = new CompletableFuture<>();
      String line = "rcat -b 1k -c 127.0.0.1 -p " + serve(transport, accepted);
      try (Verbena client = Verbena.start(line, zeros(2500))) {
        Peer peer = Waits.result(accepted);
        for (int length : new int[] {0, 1024, 1024, 452}) {
          assertEquals(length, peer.receive(transport.allocate(1024)).length());
          peer.send(transport.allocate(1));
        }
        client.expect(0);
      }
    }
  }

  @Test
  void wrongUsageAndNoServerAreExplained() throws Exception {
    Verbena.refuse("rcat", 2, "either -s or -c");
    Verbena.refuse("rcat -s -p 70000", 2, "0 to 65535");
    Verbena.refuse("rcat -c 127.0.0.1 -p 1 --device shm", 1, "127.0.0.1:1");
  }

  private static int serve(Transport transport, CompletableFuture<Peer> accepted) {
    return transport
        .listen(
            Waits.ANY_PORT,
            peer -> {
              peer.accept();
              accepted.complete(peer);
            })
        .address()
        .getPort();
  }

  private Consumer<ProcessBuilder> zeros(int count) throws IOException {
    File file = Files.write(Files.createTempFile(folder, "in", ""), new byte[count]).toFile();
    return builder -> builder.redirectInput(file);
  }
}
