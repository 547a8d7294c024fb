package dev.verbena.stress;

import static dev.verbena.harness.Waits.ANY_PORT;
import static dev.verbena.harness.Waits.aside;
import static dev.verbena.harness.Waits.result;
import static dev.verbena.harness.Waits.until;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.harness.ChildJvm;
import dev.verbena.harness.Seeds;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import javax.net.SocketFactory;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a program sees when the process at the other end is stopped, is killed, or exits. */
final class PeerProcessTest {
  private static final int WRITTEN = 600_000;

  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp", "roce"})
  void aStoppedPeerKeepsItsConnections(String device) throws Exception {
    try (ChildJvm server = new ChildJvm(EchoServer.class, "transport", device);
        Transport transport = EchoServer.transport(device)) {
      InetSocketAddress address = addressOf(server);
      Peer idle = transport.connect(address);
      Peer busy = transport.connect(address);
      server.signal("STOP");
      Future<Buffer> sent = busy.sendAsync(transport.allocate(8).set("busy"));
      assertThrows(
          TimeoutException.class,
          () ->
              CompletableFuture.anyOf(idle.whenDisconnected(), busy.whenDisconnected())
                  .get(2500, TimeUnit.MILLISECONDS));
      server.signal("CONT");
      result(sent);
      assertEquals("busy", busy.receive(transport.allocate(8)).text());
      idle.send(transport.allocate(8).set("idle"));
      assertEquals("idle", idle.receive(transport.allocate(8)).text());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp", "roce"})
  void aConnectToAStoppedServerWaitsAsLongAsItsCaller(String device) throws Exception {
    try (ChildJvm server = new ChildJvm(EchoServer.class, "sdp", device);
        Socket socket = EchoServer.sdp(device).socketFactory().createSocket()) {
      InetSocketAddress address = addressOf(server);
      server.signal("STOP");
      Future<Boolean> connect =
          aside(
              () -> {
                socket.connect(address);
                return true;
              });
      assertThrows(TimeoutException.class, () -> connect.get(5500, TimeUnit.MILLISECONDS));
      server.signal("CONT");
      result(connect);
      socket.getOutputStream().write(7);
      assertEquals(7, socket.getInputStream().read());
    }
  }

  /** Pauses of every length meet each step from spinning to sleep. A lost wake-up is a hang. */
  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp", "roce"})
  void noWakeUpIsLostAmongStopsAndAKillEndsEveryWait(String device) throws Exception {
    SplittableRandom seeds = new SplittableRandom(Seeds.first());
    SocketFactory sockets = EchoServer.sdp(device).socketFactory();
    try (ChildJvm server = new ChildJvm(EchoServer.class, "sdp", device)) {
      InetSocketAddress address = addressOf(server);
      AtomicLongArray done = new AtomicLongArray(4);
      List<Future<IOException>> clients = new ArrayList<>();
      for (int i = 0; i < done.length(); i++) {
        int index = i;
        RandomGenerator random = seeds.split();
        Socket socket = sockets.createSocket(address.getAddress(), address.getPort());
        FutureTask<IOException> client =
            new FutureTask<>(() -> converse(socket, random, () -> done.incrementAndGet(index)));
        (i % 2 == 0 ? Thread.ofPlatform().daemon() : Thread.ofVirtual()).start(client);
        clients.add(client);
      }
      for (int round = 1; round <= Seeds.effort(10); round++) {
        server.signal("STOP");
        Thread.sleep(seeds.nextInt(20));
        server.signal("CONT");
        long least = 200L * round;
        until(() -> IntStream.range(0, done.length()).allMatch(i -> done.get(i) > least));
      }
      server.signal("KILL");
      for (Future<IOException> client : clients) {
        assertInstanceOf(SocketException.class, result(client));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "shm, true",
    "shm, false",
    "iwarp, true",
    "iwarp, false",
    "roce, true",
    "roce, false"
  })
  void aWriterExitsBeforeItsReaderReadsAndLosesNothing(String device, boolean closes)
      throws Exception {
    try (ServerSocket listener =
            EchoServer.sdp(device)
                .serverSocketFactory()
                .createServerSocket(0, 1, ANY_PORT.getAddress());
        ChildJvm writer = new ChildJvm(Writer.class, device, listener.getLocalPort(), closes);
        Socket reader = listener.accept()) {
      assertEquals(0, writer.awaitExit());
      assertArrayEquals(data(), reader.getInputStream().readAllBytes());
    }
  }

  @ParameterizedTest
  @CsvSource({"sdp, shm", "sdp, iwarp", "transport, shm", "transport, iwarp"})
  void aServerWithNoDescriptorsSaysSo(String layer, String device) throws Exception {
    List<String> limited = List.of("sh", "-c", "ulimit -n 200 && exec \"$@\"", "sh");
    try (ChildJvm server = new ChildJvm(limited, EchoServer.class, layer, device);
        Transport transport = EchoServer.transport(device)) {
      InetSocketAddress address = addressOf(server);
      SocketFactory sockets = EchoServer.sdp(device).socketFactory();
      Executable connect =
          layer.equals("sdp")
              ? () -> sockets.createSocket(address.getAddress(), address.getPort())
              : () -> transport.connect(address);
      assertDoesNotThrow(connect);
      server.writeLine("");
      server.readLine();
      String message = assertThrows(Exception.class, connect).getMessage();
      assertTrue(message.contains("run out of file descriptors"), message);
    }
  }

  @ParameterizedTest
  @CsvSource({"iwarp, true", "iwarp, false", "roce, true", "roce, false"})
  void aLostHostIsNoticed(String device, boolean sends) throws Exception {
    assumeTrue(
        new ProcessBuilder("sh", "-c", "unshare -rn ip link set lo up").start().waitFor() == 0,
        "It needs 'unshare -rn' and 'ip'");
    try (ChildJvm host = new ChildJvm(List.of("unshare", "-rn"), LostHost.class, device, sends)) {
      assertTrue(Set.of("PEER_LOST", "REQUEST_FAILED").contains(host.readLine()));
    }
  }

  private static InetSocketAddress addressOf(ChildJvm server) throws Exception {
    return new InetSocketAddress(ANY_PORT.getAddress(), Integer.parseInt(server.readLine()));
  }

  private static IOException converse(Socket socket, RandomGenerator random, Runnable count) {
    try (socket) {
      for (int i = 0; ; i++) {
        socket.getOutputStream().write(i);
        assertEquals(i & 0xff, socket.getInputStream().read());
        count.run();
        long endNs = System.nanoTime() + random.nextLong(1L << random.nextInt(10, 22));
        while (endNs - System.nanoTime() > 0) {
          LockSupport.parkNanos(endNs - System.nanoTime() - 60_000);
        }
      }
    } catch (IOException e) {
      return e;
    }
  }

  private static byte[] data() {
    byte[] data = new byte[WRITTEN];
    new SplittableRandom(1).nextBytes(data);
    return data;
  }

  static final class Writer {
    public static void main(String[] arguments) throws IOException {
      Socket socket =
          EchoServer.sdp(arguments[0])
              .socketFactory()
              .createSocket(ANY_PORT.getAddress(), Integer.parseInt(arguments[1]));
      socket.getOutputStream().write(data());
      if (Boolean.parseBoolean(arguments[2])) {
        socket.close();
      }
    }
  }

  /** Connects to itself in a network of its own, and then has that network drop everything. */
  static final class LostHost {
    public static void main(String[] arguments) throws Exception {
      ip("link set lo up");
      ip("address add 192.0.2.1/32 dev lo");
      Transport transport = EchoServer.transport(arguments[0]);
      Peer peer =
          transport.connect(
              transport.listen(new InetSocketAddress("192.0.2.1", 0), Peer::accept).address());
      ip("link set lo down");
      if (Boolean.parseBoolean(arguments[1])) {
        var _ = peer.sendAsync(transport.allocate(8));
      }
      System.out.println(result(peer.whenDisconnected()).failure().orElseThrow().reason());
      Runtime.getRuntime().halt(0);
    }

    private static void ip(String command) throws IOException, InterruptedException {
      assertEquals(
          0, new ProcessBuilder(("ip " + command).split(" ", -1)).inheritIO().start().waitFor());
    }
  }
}
