package dev.verbena.iwarp;

import static dev.verbena.harness.Waits.ANY_PORT;
import static dev.verbena.harness.Waits.PATIENCE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.Region;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The device, with plain sockets at the other end. */
final class PlainSocketPeerTest {

  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @AutoClose private final Device device = Device.open("iwarp");

  @Test
  void aSilentClientIsDropped() throws Exception {
    Listener listener =
        device.listen(ANY_PORT, ListenOptions.defaults().handshakeTimeout(Duration.ofMillis(100)));
    try (Socket client = dial(listener)) {
      assertEquals(-1, client.getInputStream().read());
      assertTrue(listener.poll().isEmpty());
    }
  }

  @Test
  void oneSilentClientTooManyDropsTheOldestAndShutsNobodyOut() throws Exception {
    Listener listener =
        device.listen(
            ANY_PORT, ListenOptions.defaults().backlog(2048).handshakeTimeout(Duration.ofHours(1)));
    List<Socket> silent = new ArrayList<>();
    try {
      while (silent.size() <= 1024) {
        silent.add(dial(listener));
      }
      assertEquals(-1, silent.getFirst().getInputStream().read());
      Connection accepted = accept(listener, silent.get(1), ConnectionOptions.defaults());
      assertEquals(silent.get(1).getLocalPort(), accepted.remoteAddress().getPort());
    } finally {
      for (Socket each : silent) {
        each.close();
      }
    }
  }

  @Test
  void aBadFrameEndsItsOwnConnectionAlone() throws Exception {
    Region region = device.domain().allocate(8, Access.REMOTE_WRITE, Access.ZERO_BASED);
    Listener listener = device.listen(ANY_PORT);
    try (Socket good = dial(listener);
        Socket bad = dial(listener)) {
      Connection kept = accept(listener, good, ConnectionOptions.defaults());
      Connection ended = accept(listener, bad, ConnectionOptions.defaults());
      bad.getOutputStream().write(Frames.write(region.remote().key(), 7, new byte[] {1, 1}));
      assertEquals(0x1101, Frames.terminateIn(bad.getInputStream().readAllBytes()));
      assertTrue(ended.awaitDisconnect(PATIENCE));
      assertTrue(kept.receive(1, region));
      good.getOutputStream().write(Frames.send(1, new byte[] {2}));
      assertEquals(1, kept.completions().await(PATIENCE, Completion::check));
      assertArrayEquals(new byte[] {2, 0, 0, 0, 0, 0, 0, 0}, region.memory().toArray(JAVA_BYTE));
    }
  }

  @Test
  void theCrcIsAskedForExceptOnLoopback() throws Exception {
    var iwarp = (IwarpDevice) device;
    assertTrue(iwarp.wantsCrc(new InetSocketAddress(InetAddress.ofLiteral("192.0.2.1"), 1)));
    assertTrue(iwarp.wantsCrc(new InetSocketAddress(InetAddress.ofLiteral("2001:db8::1"), 1)));
    assertFalse(iwarp.wantsCrc(new InetSocketAddress(LOOPBACK, 1)));
  }

  @Test
  void anotherKindOfServerIsNamedAsSuch() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, LOOPBACK)) {
      Future<Connection> attempt =
          device
              .newConnection(ConnectionOptions.defaults())
              .connectAsync((InetSocketAddress) server.getLocalSocketAddress());
      try (Socket client = server.accept()) {
        client.getOutputStream().write("SSH-2.0-something\r\n".getBytes(US_ASCII));
        String message = assertThrows(ExecutionException.class, attempt::get).getMessage();
        assertTrue(message.contains("does not speak iWARP"), message);
      }
    }
  }

  private static Socket dial(Listener listener) throws IOException {
    Socket socket = new Socket(LOOPBACK, listener.address().getPort());
    socket.setSoTimeout((int) PATIENCE.toMillis());
    return socket;
  }

  private static Connection accept(Listener listener, Socket client, ConnectionOptions options)
      throws Exception {
    client.getOutputStream().write(Frames.request());
    Connection connection = listener.accept(options);
    assertEquals(
        "MPA ID Rep Frame", new String(client.getInputStream().readNBytes(20), 0, 16, US_ASCII));
    return connection;
  }
}
