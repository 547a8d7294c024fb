package dev.verbena.cli.sdp;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Background;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.sdp.Sdp;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Future;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that pick SDP's devices, or TCP, and the sockets that follow from them. */
final class Sockets {
  private static final int CONNECT_MS = 20_000;
  private static final int BACKLOG = 1024;

  @Option(names = "--tcp", description = "Use the JDK's TCP, to compare.")
  boolean tcp;

  @Mixin DeviceChoice choice = new DeviceChoice();

  private @Nullable Sdp sdp;

  /** What a server does with each client. */
  interface Service {
    void serve(Socket client) throws IOException;
  }

  Socket connect(InetSocketAddress address) throws IOException {
    checkTls();
    Socket socket = (tcp ? SocketFactory.getDefault() : sdp().socketFactory()).createSocket();
    try {
      socket.setTcpNoDelay(true);
      socket.connect(address, CONNECT_MS);
      return socket;
    } catch (IOException e) {
      socket.close();
      throw new IOException(
          "Cannot connect to " + Addresses.text(address) + ": " + e.getMessage(), e);
    }
  }

  /** Starts to serve any number of clients. The result fails if listening does. */
  Future<?> serve(InetSocketAddress address, Service service) throws IOException {
    checkTls();
    ServerSocket listener =
        (tcp ? ServerSocketFactory.getDefault() : sdp().serverSocketFactory()).createServerSocket();
    listener.bind(address, BACKLOG);
    System.err.println(
        "listening with "
            + (tcp ? "TCP" : "SDP")
            + " on "
            + Addresses.text((InetSocketAddress) listener.getLocalSocketAddress()));
    return Background.start(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Thread.ofPlatform().daemon().start(() -> serve(client, service));
          }
        });
  }

  private static void serve(Socket client, Service service) {
    try (client) {
      client.setTcpNoDelay(true);
      service.serve(client);
    } catch (IOException e) {
      System.err.println(
          "The client at "
              + Addresses.text((InetSocketAddress) client.getRemoteSocketAddress())
              + ": "
              + e.getMessage());
    }
  }

  private void checkTls() {
    if (tcp) {
      choice.refuseTls("--tcp is plain TCP");
    }
  }

  private synchronized Sdp sdp() {
    if (sdp == null) {
      sdp = Sdp.on(choice.choices());
    }
    return sdp;
  }
}
