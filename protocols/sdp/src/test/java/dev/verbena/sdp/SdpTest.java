package dev.verbena.sdp;

import static dev.verbena.harness.Waits.ANY_PORT;
import static dev.verbena.harness.Waits.aside;
import static dev.verbena.harness.Waits.result;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Counter;
import dev.verbena.core.Device;
import dev.verbena.core.Devices;
import dev.verbena.core.Listener;
import dev.verbena.harness.Garbage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What TCP has no counterpart of. */
final class SdpTest {
  private static final Family TCP = Family.named("tcp");

  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp", "roce"})
  void aClientSaysWhatKindOfListenerItFound(String name) throws Exception {
    Family sdp = Family.named(name);
    ServerSocket tcp = TCP.listen(8);
    try (tcp) {
      assertRefused("is a TCP listener", () -> sdp.connect(tcp));
    }
    assertRefused("nobody listens", () -> sdp.connect(tcp));
    try (Device device = Device.open(name);
        Listener plain = device.listen(ANY_PORT)) {
      var _ = aside(() -> plain.accept(ConnectionOptions.defaults()));
      assertRefused(
          "plain RDMA listener",
          () -> sdp.sockets().createSocket(ANY_PORT.getAddress(), plain.address().getPort()));
    }
  }

  @Test
  void bothIsTcpOnTheWire() throws Exception {
    Family both = Family.named("both");
    try (ServerSocket ours = both.listen(4);
        ServerSocket tcp = TCP.listen(4)) {
      assertCarries(TCP, ours);
      assertCarries(both, tcp);
      assertRefused("is a TCP listener", () -> Family.named("shm").connect(ours));
    }
  }

  @Test
  void aBindRuleCoversAClientThatBinds() throws Exception {
    Family family = Family.of(Family.withRules("bind 127.0.0.1 *"));
    try (ServerSocket listener = family.listen(4);
        Socket socket = family.sockets().createSocket();
        SocketChannel channel = family.channels().openSocketChannel()) {
      for (Socket client : List.of(socket, channel.socket())) {
        client.bind(ANY_PORT);
        client.connect(listener.getLocalSocketAddress());
        client.getOutputStream().write(5);
        try (Socket server = listener.accept()) {
          assertEquals(5, server.getInputStream().read());
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 16})
  void aLargeWriteIsFetchedByRdmaRead(int header) throws Exception {
    try (Device device = Device.open("iwarp")) {
      SelectorProvider channels = Sdp.on(Devices.of(device)).provider();
      try (ServerSocketChannel listener = channels.openServerSocketChannel().bind(ANY_PORT);
          SocketChannel client = channels.openSocketChannel()) {
        client.connect(listener.getLocalAddress());
        try (SocketChannel server = listener.accept()) {
          ByteBuffer[] parts = {ByteBuffer.allocate(header), ByteBuffer.allocateDirect(4 << 20)};
          ByteBuffer copy = ByteBuffer.allocateDirect(header + (4 << 20));
          // An offer is declined if the reader is late, and the next few writes make none.
          for (int tries = 0; device.count(Counter.BYTES_READ) < 4_000_000; tries++) {
            assertTrue(tries < 200, "Every write was copied");
            List.of(parts[0], parts[1], copy).forEach(ByteBuffer::clear);
            Future<Long> writing = aside(() -> client.write(parts));
            while (copy.hasRemaining()) {
              assertTrue(server.read(copy) > 0);
            }
            assertEquals(copy.capacity(), result(writing));
          }
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp", "roce"})
  void streamsAllocateNothing(String name) throws Exception {
    Family family = Family.named(name);
    try (ServerSocket listener = family.listen(1);
        Socket client = family.connect(listener);
        Socket server = listener.accept()) {
      byte[] bytes = new byte[64];
      OutputStream out = client.getOutputStream();
      InputStream in = server.getInputStream();
      Garbage.assertNone(
          500,
          () -> {
            for (int i = 0; i < 500; i++) {
              out.write(bytes);
              in.readNBytes(bytes, 0, bytes.length);
            }
          });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp", "roce", "tcp by rule"})
  void aListenerAdmitsOnlyTheAllowedClients(String name) throws Exception {
    InetAddress allowed = InetAddress.ofLiteral("127.0.0.2");
    Sdp sdp = Family.sdp(name);
    Family guarded = Family.of(sdp.allowedClients(List.of(allowed)));
    try (ServerSocket socket = guarded.listen(4);
        ServerSocketChannel channel = guarded.channels().openServerSocketChannel()) {
      for (ServerSocket listener : List.of(socket, channel.bind(ANY_PORT).socket())) {
        Future<Socket> accepting = aside(listener::accept);
        assertThrows(
            SocketException.class,
            () -> {
              try (Socket stranger = guarded.connect(listener)) {
                stranger.getInputStream().read();
              }
            });
        try (Socket _ =
                sdp.socketFactory()
                    .createSocket(listener.getInetAddress(), listener.getLocalPort(), allowed, 0);
            Socket accepted = result(accepting)) {
          assertEquals(allowed, accepted.getInetAddress());
        }
      }
    }
  }

  @Test
  void aListenerOnIwarpWithTlsTakesNoClientWithout() throws Exception {
    try (ServerSocket listener = Family.named("iwarp over TLS").listen(4)) {
      assertThrows(SocketException.class, () -> Family.named("iwarp").connect(listener));
      assertCarries(Family.named("iwarp over TLS"), listener);
    }
  }

  private static void assertCarries(Family from, ServerSocket to) throws IOException {
    try (Socket client = from.connect(to);
        Socket server = to.accept()) {
      client.getOutputStream().write(5);
      assertEquals(5, server.getInputStream().read());
    }
  }

  private static void assertRefused(String words, Executable attempt) {
    String message = assertThrows(ConnectException.class, attempt).getMessage();
    assertTrue(message.contains(words), message);
  }
}
