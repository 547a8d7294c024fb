package dev.verbena.benchmarks.load;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import dev.verbena.transport.TransportOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;

/**
 * A transport's server, given a device, and with a port its client, which connects {@link #PEERS}
 * times. It prints the seconds that this took, and the KiB of heap for each peer.
 */
public final class IdlePeers {
  public static final int PEERS = 10_000;

  private IdlePeers() {}

  public static void main(String[] arguments) throws InterruptedException, IOException {
    Transport transport =
        Transport.open(
            Devices.named(arguments[0], DeviceOptions.defaults()),
            TransportOptions.defaults().maxPeers(PEERS + 1));
    if (arguments.length == 1) {
      System.out.println(
          "ready " + transport.listen(Layer.loopback(0), Peer::accept).address().getPort());
    } else {
      InetSocketAddress server = Layer.loopback(Integer.parseInt(arguments[1]));
      transport.connect(server);
      long before = usedHeap();
      long startNs = System.nanoTime();
      for (int i = 0; i < PEERS; i++) {
        transport.connect(server);
      }
      double seconds = (double) (System.nanoTime() - startNs) / 1e9;
      System.out.println("figure " + seconds + " " + (double) (usedHeap() - before) / 1024 / PEERS);
    }
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(0);
  }

  private static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
