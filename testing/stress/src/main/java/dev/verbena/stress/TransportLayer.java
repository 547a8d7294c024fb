package dev.verbena.stress;

import dev.verbena.transport.Messenger;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** Echoes managed messages. */
record TransportLayer(Transport transport, InetSocketAddress address) implements Layer {
  @Override
  public void serve() throws InterruptedException {
    transport.listen(address, client -> Worker.tolerate(() -> echo(client)));
    Thread.currentThread().join();
  }

  @Override
  public void visit(RandomGenerator random) throws InterruptedException {
    try (Messenger messenger = Messenger.over(transport.newPeer(), MOST_BYTES)) {
      messenger.peer().connect(address);
      for (byte[] message : Layer.messages(random)) {
        messenger.send(message);
        Optional<byte[]> echo = messenger.receive(PATIENCE);
        if (echo.isEmpty()) {
          throw Worker.gaveUp();
        }
        Layer.check(Arrays.equals(message, echo.get()));
      }
    }
  }

  private static void echo(Peer client) throws InterruptedException {
    try (Messenger messenger = Messenger.over(client, MOST_BYTES)) {
      client.accept();
      for (var next = messenger.receive(PATIENCE);
          next.isPresent();
          next = messenger.receive(PATIENCE)) {
        Layer.dawdle();
        messenger.send(next.get());
      }
    }
  }
}
