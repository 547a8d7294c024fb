package dev.verbena.stress;

import dev.verbena.sdp.Sdp;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/** Echoes a stream, which is written by one thread as another reads. */
record SdpLayer(Sdp sdp, InetSocketAddress address) implements Layer {
  @Override
  public void serve() throws IOException {
    try (ServerSocket listener = sdp.serverSocketFactory().createServerSocket()) {
      listener.bind(address);
      while (true) {
        Socket client = listener.accept();
        Worker.aside(() -> echo(client));
      }
    }
  }

  @Override
  public void visit(RandomGenerator random) throws IOException, InterruptedException {
    List<byte[]> messages = Layer.messages(random);
    try (Socket socket =
        sdp.socketFactory().createSocket(address.getAddress(), address.getPort())) {
      socket.setSoTimeout((int) PATIENCE.toMillis());
      Worker.aside(
          () -> {
            for (byte[] message : messages) {
              socket.getOutputStream().write(message);
            }
            socket.shutdownOutput();
          });
      for (byte[] message : messages) {
        Layer.dawdle();
        Layer.check(Arrays.equals(message, socket.getInputStream().readNBytes(message.length)));
      }
      Layer.check(socket.getInputStream().read() < 0);
    }
  }

  /**
   * Only a stream that has ended well is ended well, so the client can tell a short one from a
   * broken one.
   */
  private static void echo(Socket client) throws IOException, InterruptedException {
    try (client) {
      client.setSoTimeout((int) PATIENCE.toMillis());
      client.setSoLinger(true, 0);
      Layer.dawdle();
      client.getInputStream().transferTo(client.getOutputStream());
      client.setSoLinger(false, 0);
    }
  }
}
