package dev.verbena.sdp;

import static dev.verbena.harness.Waits.ANY_PORT;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.harness.Certificates;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.spi.SelectorProvider;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;

/** One way to make sockets. Every test runs over the JDK's TCP too, which is the oracle. */
record Family(SocketFactory sockets, ServerSocketFactory servers, SelectorProvider channels) {
  private static final Map<String, Family> MADE = new ConcurrentHashMap<>();

  private static final Map<String, Sdp> SDPS = new ConcurrentHashMap<>();

  static Family named(String name) {
    return MADE.computeIfAbsent(
        name,
        _ ->
            name.equals("tcp")
                ? new Family(
                    SocketFactory.getDefault(),
                    ServerSocketFactory.getDefault(),
                    SelectorProvider.provider())
                : of(sdp(name)));
  }

  static Sdp sdp(String name) {
    DeviceOptions options = DeviceOptions.defaults();
    return SDPS.computeIfAbsent(
        name,
        _ ->
            switch (name) {
              case "tcp by rule" -> withRules("");
              case "both" -> withRules("use both listen * *:*\nuse both connect * *:*");
              case "iwarp over TLS" ->
                  Sdp.on(Devices.named("iwarp", options.tls(Certificates.CONTEXT)));
              default -> Sdp.on(Devices.named(name, options));
            });
  }

  static Stream<String> names() {
    return Stream.of("tcp", "shm", "iwarp", "iwarp over TLS", "roce", "tcp by rule");
  }

  static Sdp withRules(String rules) {
    try {
      return Sdp.automatic()
          .withRules(
              Files.writeString(Files.createTempFile(Path.of("target"), "sdp", ".conf"), rules));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Family of(Sdp sdp) {
    return new Family(sdp.socketFactory(), sdp.serverSocketFactory(), sdp.provider());
  }

  ServerSocket listen(int backlog) throws IOException {
    return servers.createServerSocket(0, backlog, ANY_PORT.getAddress());
  }

  Socket connect(ServerSocket server) throws IOException {
    return sockets.createSocket(server.getInetAddress(), server.getLocalPort());
  }
}
