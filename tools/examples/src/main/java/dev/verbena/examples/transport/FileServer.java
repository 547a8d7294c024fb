package dev.verbena.examples.transport;

import dev.verbena.core.Access;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.Peer;
import dev.verbena.transport.RemoteBuffer;
import dev.verbena.transport.Server;
import dev.verbena.transport.Transport;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** The server maps a file and says where it is. Clients fetch it without troubling the server. */
final class FileServer {
  void main(String[] args) throws IOException, InterruptedException {
    Path path = Files.writeString(Files.createTempFile("verbena", ".txt"), "Read, not sent");
    try (Transport transport = args.length > 0 ? Transport.open(args[0]) : Transport.open()) {
      Buffer file = transport.register(map(path), Access.REMOTE_READ);
      Server server =
          transport.listen(
              new InetSocketAddress("localhost", 0),
              client -> {
                try (Buffer message = transport.allocate(RemoteBuffer.BYTES)) {
                  client.accept();
                  client.send(message.set(client.locate(file)));
                }
              });

      Peer peer = transport.newPeer();
      CompletableFuture<Buffer> offer = peer.receiveAsync(transport.allocate(RemoteBuffer.BYTES));
      peer.connect(server.address());
      RemoteBuffer source = RemoteBuffer.from(offer.join());
      Buffer copy = peer.read(transport.allocate(source.size()), source);
      IO.println(copy.text());
    } finally {
      Files.delete(path);
    }
  }

  MemorySegment map(Path path) throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      return file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), Arena.ofAuto());
    }
  }
}
