package dev.verbena.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Four clients draw tickets from one counter in the server's memory, with no lock. */
final class AtomicCounter {
  private static final int CLIENTS = 4;
  private static final int TICKETS_EACH = 250;

  void main(String[] args) throws Exception {
    try (Device device = Device.open(args.length > 0 ? args[0] : "shm");
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      Region counter = device.domain().allocate(Long.BYTES, Access.REMOTE_ATOMIC);
      Listener listener = device.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      var offer = ConnectionOptions.defaults().privateData(counter.remote().toBytes());

      List<Future<Set<Long>>> clients = new ArrayList<>();
      for (int i = 0; i < CLIENTS; i++) {
        clients.add(threads.submit(() -> drawTickets(device, listener.address())));
        listener.accept(offer);
      }

      Set<Long> tickets = new HashSet<>();
      for (Future<Set<Long>> client : clients) {
        tickets.addAll(client.get());
      }
      IO.println(tickets.size() + " different tickets were drawn");
      IO.println("The counter is at " + counter.memory().get(JAVA_LONG, 0));
    }
  }

  private static Set<Long> drawTickets(Device device, InetSocketAddress server)
      throws InterruptedException {
    Connection peer = device.connect(server);
    RemoteRegion counter = RemoteRegion.from(peer.privateData());
    Region found = peer.domain().allocate(Long.BYTES);
    Set<Long> tickets = new HashSet<>();
    for (int i = 0; i < TICKETS_EACH; i++) {
      if (!peer.work(i).data(found).fetchAndAdd(counter, 0, 1)) {
        throw new IllegalStateException("The send queue is full");
      }
      if (peer.completions().await(Duration.ofSeconds(10), Completion::check) == 0) {
        throw new IllegalStateException("The server did not answer");
      }
      tickets.add(found.memory().get(JAVA_LONG, 0));
    }
    return tickets;
  }
}
