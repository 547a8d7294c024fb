package dev.verbena.examples.transport;

import dev.verbena.core.Access;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.Peer;
import dev.verbena.transport.RemoteBuffer;
import dev.verbena.transport.Server;
import dev.verbena.transport.Transport;
import java.net.InetSocketAddress;
import java.util.List;

/** A hash table that clients search by RDMA read: a look-up runs none of the server's code. */
final class KeyValueStore {
  static final int SLOTS = 1024;
  static final int SLOT = 64;

  void main(String[] args) throws InterruptedException {
    try (Transport transport = args.length > 0 ? Transport.open(args[0]) : Transport.open()) {
      Buffer table = transport.allocate(SLOTS * SLOT, Access.REMOTE_READ);
      put(table, "France", "Paris");
      put(table, "Peru", "Lima");
      Server.Handler tellWhere =
          client -> {
            try (Buffer message = transport.allocate(RemoteBuffer.BYTES)) {
              client.accept();
              client.send(message.set(client.locate(table)));
            }
          };
      Peer store = transport.newPeer();
      Buffer slot = transport.allocate(SLOT);
      var offer = store.receiveAsync(slot);
      store.connect(transport.listen(new InetSocketAddress("localhost", 0), tellWhere).address());
      RemoteBuffer remote = RemoteBuffer.from(offer.join());
      for (String key : List.of("Peru", "France", "Atlantis")) {
        String entry;
        int probe = 0;
        do {
          store.read(slot.length(SLOT), remote.slice(offset(key, probe++), SLOT));
          entry = slot.memory().getString(0);
        } while (!entry.isEmpty() && !entry.startsWith(key + "="));
        IO.println(entry.isEmpty() ? key + " is not there" : entry);
      }
    }
  }

  void put(Buffer table, String key, String value) {
    int probe = 0;
    while (!table.memory().getString(offset(key, probe)).isEmpty()) {
      probe++;
    }
    table.slice(offset(key, probe), SLOT).memory().setString(0, key + "=" + value);
  }

  long offset(String key, int probe) {
    return (long) Math.floorMod(key.hashCode() + probe, SLOTS) * SLOT;
  }
}
