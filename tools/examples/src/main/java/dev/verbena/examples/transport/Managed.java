package dev.verbena.examples.transport;

import dev.verbena.transport.Messenger;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Server;
import dev.verbena.transport.Transport;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;

/** Messages of any size, with no buffers to look after. */
final class Managed {
  static final int LIMIT = 16 << 20;

  void main(String[] args) throws InterruptedException {
    try (Transport transport = args.length > 0 ? Transport.open(args[0]) : Transport.open()) {
      Server server = transport.listen(new InetSocketAddress("localhost", 0), this::echo);

      Messenger messenger = Messenger.over(transport.newPeer(), LIMIT);
      messenger.peer().connect(server.address());
      for (int size : new int[] {10, 10_000_000}) {
        messenger.send(new byte[size]);
        byte[] echo = messenger.receive(Duration.ofSeconds(10)).orElseThrow();
        IO.println(echo.length + " bytes came back");
      }
    }
  }

  void echo(Peer client) throws InterruptedException {
    try (Messenger messenger = Messenger.over(client, LIMIT)) {
      client.accept();
      Optional<byte[]> next = messenger.receive(Duration.ofMinutes(1));
      while (next.isPresent()) {
        messenger.send(next.get());
        next = messenger.receive(Duration.ofMinutes(1));
      }
    }
  }
}
