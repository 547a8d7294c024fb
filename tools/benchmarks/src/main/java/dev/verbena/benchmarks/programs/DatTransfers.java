package dev.verbena.benchmarks.programs;

import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.DatEvent;
import dev.verbena.dat.DtoStatus;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EndpointAttributes;
import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.EventStream;
import dev.verbena.dat.InterfaceAdapter;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.Privilege;
import dev.verbena.dat.ProtectionZone;
import dev.verbena.dat.Registry;
import dev.verbena.dat.RemoteTriplet;
import dev.verbena.dat.ServicePoint;
import dev.verbena.dat.ThreadSafety;
import dev.verbena.dat.v20.Dat20;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;

/** DAT on shm: reads with two in flight, or a ping-pong. */
public final class DatTransfers {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final int STEP = 1024;
  private static final byte MARK = 7;

  private final DatEvent event = DatEvent.create();
  private final EventDispatcher transfers;
  private final EventDispatcher connections;
  private final Endpoint endpoint;
  private final LocalMemoryRegion outgoing;
  private final LocalMemoryRegion incoming;

  private DatTransfers(InterfaceAdapter adapter, int size) {
    ProtectionZone zone = adapter.createProtectionZone();
    transfers = adapter.createEventDispatcher(256, EventStream.DTO);
    connections =
        adapter.createEventDispatcher(8, EventStream.CONNECTION, EventStream.CONNECTION_REQUEST);
    endpoint =
        adapter.createEndpoint(
            zone, transfers, transfers, connections, EndpointAttributes.defaults());
    outgoing = zone.allocate(size, Privilege.all());
    outgoing.memory().fill(MARK);
    incoming = zone.allocate(size, Privilege.all());
    Harness.posted(endpoint.postReceive(incoming, 0, size, 0));
    Harness.posted(endpoint.postReceive(incoming, 0, size, 0));
  }

  /** The test is {@code read} or {@code latency}. */
  public static void main(String[] arguments) throws Exception {
    boolean reads = arguments[0].equals("read");
    try (InterfaceAdapter adapter =
        Dat20.open(Registry.ofDevices(), "shm", ThreadSafety.NONTHREADSAFE)) {
      DatTransfers self = new DatTransfers(adapter, reads ? Harness.LARGE : Harness.MESSAGE);
      if (Harness.isServer(arguments)) {
        Harness.ready(
            adapter
                .createPublicServicePoint(ServicePoint.ANY_QUALIFIER, self.connections)
                .qualifier());
        self.serve();
      } else {
        self.measure(arguments, reads);
      }
    }
  }

  private void serve() throws InterruptedException {
    next(connections)
        .request()
        .accept(
            endpoint,
            Dat20.putTriplet(ByteBuffer.allocate(Dat20.TRIPLET_BYTES), outgoing.remote()).array());
    next(connections).check();
    while (next(transfers).status() == DtoStatus.SUCCESS) {
      send();
      Harness.posted(endpoint.postReceive(incoming, 0, Harness.MESSAGE, 0));
    }
  }

  private void measure(String[] arguments, boolean reads) throws Exception {
    InetSocketAddress server = Harness.server(arguments);
    endpoint.connect(server.getAddress(), server.getPort(), PATIENCE, new byte[0]);
    RemoteTriplet source = Dat20.getTriplet(ByteBuffer.wrap(next(connections).privateData()));
    if (reads) {
      read(source);
      Harness.time(
              arguments,
              () -> {
                read(source);
                next(transfers).check();
              })
          .printBandwidth(1, Harness.LARGE);
    } else {
      send();
      Harness.time(arguments, this::trips).printLatency(STEP);
    }
    next(transfers).check();
    Harness.verify(incoming.memory().mismatch(outgoing.memory()) < 0);
  }

  private void trips() throws InterruptedException {
    for (int i = 0; i < STEP; i++) {
      next(transfers).check();
      send();
      Harness.posted(endpoint.postReceive(incoming, 0, Harness.MESSAGE, 0));
    }
  }

  private void send() {
    Harness.posted(endpoint.postSend(outgoing, 0, Harness.MESSAGE, 0, CompletionFlags.SUPPRESS));
  }

  private void read(RemoteTriplet source) {
    Harness.posted(
        endpoint.postRdmaRead(incoming, 0, Harness.LARGE, 0, source, CompletionFlags.DEFAULT));
  }

  private DatEvent next(EventDispatcher dispatcher) throws InterruptedException {
    Harness.verify(dispatcher.await(PATIENCE, event));
    return event;
  }
}
