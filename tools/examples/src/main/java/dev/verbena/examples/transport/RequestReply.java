package dev.verbena.examples.transport;

import dev.verbena.transport.Buffer;
import dev.verbena.transport.OnError;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Server;
import dev.verbena.transport.Transport;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A server that answers from callbacks, and a client that waits for each answer. */
final class RequestReply {
  void main(String[] args) throws InterruptedException {
    try (Transport transport = args.length > 0 ? Transport.open(args[0]) : Transport.open()) {
      // The handler runs before the client can send, so a receive is waiting for it.
      Server server =
          transport.listen(
              new InetSocketAddress("localhost", 0),
              client -> {
                Buffer buffer = transport.allocate(64);
                client.onDisconnect(_ -> buffer.close());
                awaitRequest(client, buffer);
              });

      Peer peer = transport.connect(server.address());
      Buffer request = transport.allocate(64);
      Buffer reply = transport.allocate(64);
      for (String word : List.of("near", "far")) {
        CompletableFuture<Buffer> answer = peer.receiveAsync(reply);
        peer.send(request.set(word));
        IO.println(answer.join().text());
      }
    }
  }

  void awaitRequest(Peer client, Buffer buffer) {
    if (!client.receive(buffer, this::answer, OnError.ignore())) {
      client.close(); // Its queue is full.
    }
  }

  void answer(Peer client, Buffer buffer) {
    buffer.set("Hello from " + buffer.text());
    if (!client.send(buffer, this::awaitRequest, OnError.ignore())) {
      client.close();
    }
  }
}
