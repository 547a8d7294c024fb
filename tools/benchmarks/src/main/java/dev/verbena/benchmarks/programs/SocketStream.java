package dev.verbena.benchmarks.programs;

import dev.verbena.core.Tls;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;

/** One stream of blocking sockets, plain or under TLS, a mebibyte at a time. The client reads. */
public final class SocketStream {
  private SocketStream() {}

  /**
   * The test is {@code HOST} or {@code HOST,CERTIFICATE,KEY}. With a port and the seconds after it,
   * this is the client, and prints GB/s.
   */
  public static void main(String[] arguments) throws Exception {
    String[] test = arguments[0].split(",", -1);
    InetAddress host = InetAddress.ofLiteral(test[0]);
    SSLContext tls =
        test.length == 1
            ? null
            : Tls.fromPem(Path.of(test[1]), Path.of(test[2]), Path.of(test[1])).context();
    byte[] buffer = new byte[Harness.LARGE];
    if (Harness.isServer(arguments)) {
      serve(
          tls == null ? ServerSocketFactory.getDefault() : tls.getServerSocketFactory(),
          host,
          buffer);
      return;
    }
    SocketFactory sockets = tls == null ? SocketFactory.getDefault() : tls.getSocketFactory();
    try (Socket socket = sockets.createSocket(host, Integer.parseInt(arguments[1]))) {
      InputStream input = socket.getInputStream();
      Harness.time(arguments, () -> fill(input, buffer)).printBandwidth(1, buffer.length);
    }
  }

  private static void serve(ServerSocketFactory sockets, InetAddress host, byte[] buffer)
      throws IOException {
    try (ServerSocket listener = sockets.createServerSocket(0, 1, host)) {
      Harness.ready(listener.getLocalPort());
      try (Socket socket = listener.accept()) {
        for (OutputStream output = socket.getOutputStream(); ; ) {
          output.write(buffer);
        }
      }
    }
  }

  private static void fill(InputStream input, byte[] buffer) throws IOException {
    if (input.readNBytes(buffer, 0, buffer.length) < buffer.length) {
      throw new EOFException("The server ended");
    }
  }
}
