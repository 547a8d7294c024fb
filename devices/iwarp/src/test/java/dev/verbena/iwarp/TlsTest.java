package dev.verbena.iwarp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.Tls;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Who gets through the TLS handshake, and what the others are told. */
final class TlsTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
  private static final Identity SERVER = Identity.named("server");
  private static final Identity CLIENT = Identity.named("client");
  private static final Identity STRANGER = Identity.named("stranger");

  @AutoClose private final Device server = open(SERVER.trusting(CLIENT));
  private final Listener listener = server.listen(ANY_PORT);

  @Test
  void eachEndLearnsWhoTheOtherIsWhileAnotherHandshakeStalls() throws Exception {
    try (Socket stalled = new Socket(ANY_PORT.getAddress(), listener.address().getPort());
        Device client = open(CLIENT.trusting(SERVER))) {
      stalled.getOutputStream().write(new byte[] {22, 3, 1, 1, 0, 1});
      Future<Connection> attempt =
          client.newConnection(ConnectionOptions.defaults()).connectAsync(listener.address());
      ConnectionRequest request = listener.await(TIMEOUT).orElseThrow();
      assertEquals("CN=client", request.tlsSession().orElseThrow().getPeerPrincipal().getName());
      server.newConnection(ConnectionOptions.defaults()).accept(request);
      var session = attempt.get().tlsSession().orElseThrow();
      assertEquals("CN=server", session.getPeerPrincipal().getName());
      assertEquals("TLSv1.3", session.getProtocol());
    }
  }

  @Test
  void opensslCarriesAMessage() throws Exception {
    String line =
        "openssl s_client -quiet -tls1_3 -verify_return_error -verify_ip 127.0.0.1"
            + " -connect 127.0.0.1:%d -CAfile %s -cert %s -key %s"
                .formatted(
                    listener.address().getPort(),
                    SERVER.certificate(),
                    CLIENT.certificate(),
                    CLIENT.key());
    Process openssl = new ProcessBuilder(line.split(" ", -1)).start();
    try {
      openssl.getOutputStream().write(Frames.request());
      openssl.getOutputStream().flush();
      Connection connection = server.newConnection(ConnectionOptions.defaults());
      Region inbox = connection.domain().allocate(16);
      assertTrue(connection.receive(1, inbox));
      connection.accept(listener.await(TIMEOUT).orElseThrow());
      assertEquals(
          "MPA ID Rep Frame", new String(openssl.getInputStream().readNBytes(20), 0, 16, US_ASCII));
      openssl.getOutputStream().write(Frames.send(1, "secret".getBytes(US_ASCII)));
      openssl.getOutputStream().flush();
      assertEquals(1, connection.completions().await(TIMEOUT, Completion::check));
      assertEquals("secret", inbox.memory().getString(0));
    } finally {
      openssl.destroyForcibly();
    }
  }

  @Test
  void aClientWithoutATrustedCertificateIsRefused() {
    assertRefused(open(STRANGER.trusting(SERVER)), listener, "certificate");
    assertRefused(open(Tls.fromPem(null, null, SERVER.certificate())), listener, "certificate");
  }

  @Test
  void aServerThatIsNotTrustedOrHasAnotherNameIsRefused() {
    assertRefused(open(CLIENT.trusting(STRANGER)), listener, "certificate");
    assertRefused(open(CLIENT.trusting(SERVER).serverName("other.test")), listener, "other.test");
  }

  @Test
  void anEndWithTlsAndOneWithoutAreToldSo() {
    assertRefused(Device.open("iwarp"), listener, "takes only TLS");
    try (Device plain = Device.open("iwarp")) {
      assertRefused(open(CLIENT.trusting(SERVER)), plain.listen(ANY_PORT), "has no TLS");
    }
  }

  @Test
  void aWrongFileIsNamed() {
    String message =
        assertThrows(
                IllegalArgumentException.class,
                () -> Tls.fromPem(SERVER.certificate(), CLIENT.key(), null))
            .getMessage();
    assertTrue(message.contains(CLIENT.key() + " does not belong"), message);
  }

  private static Device open(Tls tls) {
    return Device.open("iwarp", DeviceOptions.defaults().tls(tls));
  }

  private static void assertRefused(Device client, Listener at, String words) {
    try (client) {
      String message =
          assertThrows(RdmaException.class, () -> client.connect(at.address())).getMessage();
      assertTrue(message.contains(words), message);
      assertTrue(at.poll().isEmpty());
    }
  }
}
