package dev.verbena.benchmarks.programs;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** One TCP stream between direct buffers, with blocking calls. The client reads. */
public final class NioStream {

  private NioStream() {}

  /** With a port and the seconds after the test's name, it is the client, and prints GB/s. */
  public static void main(String[] arguments) throws Exception {
    ByteBuffer buffer = ByteBuffer.allocateDirect(Harness.LARGE);
    if (Harness.isServer(arguments)) {
      serve(Harness.server(arguments), buffer);
      return;
    }
    try (SocketChannel socket = SocketChannel.open(Harness.server(arguments))) {
      Harness.time(arguments, () -> fill(socket, buffer)).printBandwidth(1, Harness.LARGE);
    }
  }

  private static void serve(InetSocketAddress address, ByteBuffer buffer) throws IOException {
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(address)) {
      Harness.ready(listener.socket().getLocalPort());
      try (SocketChannel socket = listener.accept()) {
        while (true) {
          socket.write(buffer.clear());
        }
      }
    }
  }

  private static void fill(SocketChannel socket, ByteBuffer buffer) throws IOException {
    for (buffer.clear(); buffer.hasRemaining(); ) {
      if (socket.read(buffer) < 0) {
        throw new EOFException("The server ended");
      }
    }
  }
}
