package dev.verbena.sdp;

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

import dev.verbena.harness.Certificates;
import dev.verbena.harness.Seeds;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.random.RandomGenerator;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("dev.verbena.sdp.Family#names")
final class SocketTest {
  private final Family family;
  @AutoClose private final ServerSocket listener;
  @AutoClose private final Socket client;
  @AutoClose private final Socket server;

  SocketTest(String name) throws IOException {
    family = Family.named(name);
    listener = family.listen(4);
    client = family.connect(listener);
    server = listener.accept();
  }

  @Test
  void theEndsKnowEachOther() {
    assertEquals(client.getLocalSocketAddress(), server.getRemoteSocketAddress());
    assertEquals(listener.getLocalSocketAddress(), client.getRemoteSocketAddress());
    assertEquals(listener.getLocalPort(), server.getLocalPort());
    assertTrue(server.isConnected() && server.isBound());
  }

  @Test
  void aClosedSocketKeepsItsPortAndHasNoLocalAddress() throws Exception {
    int port = client.getLocalPort();
    client.close();
    assertEquals(new InetSocketAddress(port), client.getLocalSocketAddress());
  }

  @Test
  void theServerMaySpeakFirstAndAvailableCounts() throws Exception {
    server.getOutputStream().write(new byte[] {1, 2, (byte) 200});
    InputStream in = client.getInputStream();
    until(() -> assertDoesNotThrow(in::available) == 3);
    assertEquals(0, client.getInputStream().read(new byte[1], 0, 0));
    assertEquals(2, client.getInputStream().skip(2));
    assertEquals(200, client.getInputStream().read());
    assertEquals(0, client.getInputStream().available());
  }

  @Test
  void aHalfCloseLeavesTheOtherWayOpen() throws Exception {
    OutputStream out = client.getOutputStream();
    out.write(1);
    client.shutdownOutput();
    assertArrayEquals(new byte[] {1}, server.getInputStream().readAllBytes());
    assertThrows(SocketException.class, () -> out.write(2));
    server.getOutputStream().write(3);
    server.close();
    assertArrayEquals(new byte[] {3}, client.getInputStream().readAllBytes());
    assertEquals(-1, client.getInputStream().read());
  }

  @Test
  void shuttingTheInputEndsABlockedRead() throws Exception {
    InputStream in = client.getInputStream();
    Blocked<Integer> reading = Blocked.in(in::read);
    client.shutdownInput();
    assertEquals(-1, reading.result());
    assertEquals(0, in.available());
  }

  @Test
  void aTimeoutRunsWhileAnotherThreadReads() throws Exception {
    InputStream in = client.getInputStream();
    Blocked<Integer> patient = Blocked.in(in::read);
    client.setSoTimeout(10);
    assertThrows(SocketTimeoutException.class, in::read);
    server.getOutputStream().write(7);
    assertEquals(7, patient.result());
  }

  @Test
  void timeoutsRunOutAndDoNoHarm() throws Exception {
    client.setSoTimeout(20);
    listener.setSoTimeout(20);
    assertThrows(SocketTimeoutException.class, client.getInputStream()::read);
    assertThrows(SocketTimeoutException.class, listener::accept);
    client.setSoTimeout(0);
    server.getOutputStream().write(7);
    assertEquals(7, client.getInputStream().read());
  }

  @Test
  void aCloseFromAnotherThreadEndsEveryWait() throws Exception {
    InputStream in = client.getInputStream();
    OutputStream out = client.getOutputStream();
    List<Blocked<?>> waits =
        List.of(Blocked.in(in::read), Blocked.in(listener::accept), Blocked.in(() -> flood(out)));
    client.close();
    listener.close();
    waits.forEach(wait -> assertInstanceOf(SocketException.class, wait.failure()));
    assertThrows(SocketException.class, client::getInputStream);
  }

  @Test
  void anInterruptClosesAVirtualThreadsSocketAndLeavesAPlatformThreadsAlone() throws Exception {
    server.getOutputStream().write(1);
    Thread.currentThread().interrupt();
    assertEquals(1, client.getInputStream().read());
    assertTrue(Thread.interrupted());
    FutureTask<Integer> reading = new FutureTask<>(client.getInputStream()::read);
    Thread.startVirtualThread(reading).interrupt();
    assertInstanceOf(
        SocketException.class,
        assertThrows(ExecutionException.class, () -> result(reading)).getCause());
    assertTrue(client.isClosed());
  }

  @Test
  void anAbortiveCloseIsAReset() throws Exception {
    server.setSoLinger(true, 0);
    server.close();
    assertTrue(
        assertThrows(SocketException.class, client.getInputStream()::read)
            .getMessage()
            .startsWith("Connection reset"));
  }

  @Test
  void writingToAClosedPeerFailsInTheEnd() throws Exception {
    server.close();
    assertThrows(SocketException.class, () -> flood(client.getOutputStream()));
  }

  @Test
  void optionsAreKeptAndChecked() throws Exception {
    client.setTcpNoDelay(true);
    client.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    client.setSoLinger(true, 3);
    assertEquals(
        List.of(true, true, 3),
        List.of(
            client.getOption(StandardSocketOptions.TCP_NODELAY),
            client.getKeepAlive(),
            client.getSoLinger()));
    client.setSoLinger(false, 0);
    assertEquals(-1, client.getSoLinger());
    assertThrows(
        IllegalArgumentException.class,
        () -> client.setOption(StandardSocketOptions.SO_SNDBUF, -1));
    assertThrows(
        UnsupportedOperationException.class,
        () -> client.getOption(StandardSocketOptions.IP_MULTICAST_TTL));
    assertTrue(listener.getReceiveBufferSize() > 0);
  }

  @Test
  void theBacklogHoldsClientsThatAreNotYetAccepted() throws Exception {
    for (int i = 0; i < 4; i++) {
      try (Socket early = family.connect(listener)) {
        early.getOutputStream().write(i);
      }
    }
    Set<Integer> heard = new HashSet<>();
    for (int i = 0; i < 4; i++) {
      try (Socket late = listener.accept()) {
        heard.add(late.getInputStream().read());
      }
    }
    assertEquals(Set.of(0, 1, 2, 3), heard);
  }

  @Test
  void aBoundClientKeepsItsPort() throws Exception {
    try (Socket bound = family.sockets().createSocket()) {
      bound.bind(ANY_PORT);
      int port = bound.getLocalPort();
      bound.connect(listener.getLocalSocketAddress());
      try (Socket other = listener.accept()) {
        assertEquals(port, other.getPort());
      }
    }
  }

  @Test
  void aTakenPortAndAnEmptyOneHaveTheUsualExceptions() throws Exception {
    assertThrows(
        BindException.class,
        () ->
            family
                .servers()
                .createServerSocket(listener.getLocalPort(), 1, listener.getInetAddress()));
    listener.close();
    assertThrows(ConnectException.class, () -> family.connect(listener));
    assertThrows(SocketException.class, () -> client.connect(listener.getLocalSocketAddress()));
  }

  @Test
  void randomTrafficBothWaysArrivesWhole() {
    Seeds.each(
        6,
        random -> {
          try (Socket near = family.connect(listener);
              Socket far = listener.accept()) {
            List<Future<?>> flows = new ArrayList<>();
            for (List<Socket> way : List.of(List.of(near, far), List.of(far, near))) {
              byte[] data = new byte[random.nextInt(1 << random.nextInt(23))];
              random.nextBytes(data);
              RandomGenerator sizes = new SplittableRandom(random.nextLong());
              flows.add(
                  aside(
                      () -> {
                        for (int at = 0, length; at < data.length; at += length) {
                          length =
                              Math.min(data.length - at, sizes.nextInt(1 << sizes.nextInt(19)));
                          way.getFirst().getOutputStream().write(data, at, length);
                        }
                        way.getFirst().shutdownOutput();
                        return null;
                      }));
              flows.add(
                  aside(
                      () -> {
                        assertArrayEquals(data, way.getLast().getInputStream().readAllBytes());
                        return null;
                      }));
            }
            for (Future<?> flow : flows) {
              result(flow);
            }
          }
        });
  }

  @Test
  void tlsWorksOnTop() throws Exception {
    SSLSocketFactory tls = Certificates.CONTEXT.getSocketFactory();
    try (SSLSocket near = (SSLSocket) tls.createSocket(client, "localhost", 0, true);
        Socket far = tls.createSocket(server, null, true)) {
      Future<Integer> heard = aside(far.getInputStream()::read);
      near.getOutputStream().write(42);
      assertEquals(42, result(heard));
    }
  }

  private static Void flood(OutputStream out) throws IOException {
    byte[] chunk = new byte[1 << 16];
    while (true) {
      out.write(chunk);
    }
  }
}
