package dev.verbena.examples.sdp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.sdp.Sdp;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;

/** A blocking server and its client. Only the factories know that this is not TCP. */
final class Shout {
  void main(String[] args) throws IOException {
    Sdp sdp =
        args.length > 0
            ? Sdp.on(Devices.named(args[0], DeviceOptions.defaults()))
            : Sdp.automatic();
    try (ServerSocket listener = sdp.serverSocketFactory().createServerSocket(0);
        Socket client = sdp.socketFactory().createSocket("localhost", listener.getLocalPort());
        Socket server = listener.accept()) {
      client.getOutputStream().write("no TCP here".getBytes(UTF_8));
      client.shutdownOutput();
      IO.println(new String(server.getInputStream().readAllBytes(), UTF_8));
    }
  }
}
