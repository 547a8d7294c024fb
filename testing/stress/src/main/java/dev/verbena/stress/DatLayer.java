package dev.verbena.stress;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.ConnectionRequest;
import dev.verbena.dat.DatEvent;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EndpointAttributes;
import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.EventNumber;
import dev.verbena.dat.EventStream;
import dev.verbena.dat.InterfaceAdapter;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.Privilege;
import dev.verbena.dat.ProtectionZone;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.random.RandomGenerator;

/** Echoes one message on each connection. */
record DatLayer(InterfaceAdapter adapter, InetSocketAddress address) implements Layer {
  /** An endpoint with a buffer, whose second half takes the one message that comes. */
  private static final class End implements AutoCloseable {
    final ProtectionZone zone;
    final EventDispatcher events;
    final Endpoint endpoint;
    final LocalMemoryRegion buffer;
    private final DatEvent event = DatEvent.create();

    End(InterfaceAdapter adapter) {
      zone = adapter.createProtectionZone();
      events = adapter.createEventDispatcher(8, EventStream.DTO, EventStream.CONNECTION);
      endpoint =
          adapter.createEndpoint(zone, events, events, events, EndpointAttributes.defaults());
      buffer = zone.allocate(2L * MOST_BYTES, Privilege.LOCAL_READ, Privilege.LOCAL_WRITE);
      posted(endpoint.postReceive(buffer, MOST_BYTES, MOST_BYTES, 1));
    }

    DatEvent next() throws InterruptedException {
      if (!events.await(PATIENCE, event) || event.number() == EventNumber.CONNECTION_DISCONNECTED) {
        throw Worker.gaveUp();
      }
      event.check();
      return event;
    }

    long receive() throws InterruptedException {
      while (next().number() != EventNumber.DTO_COMPLETION || event.cookie() != 1) {
        Thread.onSpinWait();
      }
      return event.length();
    }

    @Override
    public void close() {
      endpoint.close();
      buffer.close();
      events.close();
      zone.close();
    }
  }

  @Override
  public void serve() throws InterruptedException {
    EventDispatcher requests = adapter.createEventDispatcher(8, EventStream.CONNECTION_REQUEST);
    adapter.createPublicServicePoint(address.getPort(), requests);
    DatEvent event = DatEvent.create();
    while (true) {
      if (requests.await(PATIENCE, event)) {
        ConnectionRequest request = event.request();
        Worker.aside(() -> echo(request));
      }
    }
  }

  @Override
  public void visit(RandomGenerator random) throws InterruptedException {
    byte[] message = Layer.message(random);
    try (End end = new End(adapter)) {
      end.endpoint.connect(address.getAddress(), address.getPort(), PATIENCE, new byte[0]);
      end.next();
      end.buffer.memory().copyFrom(MemorySegment.ofArray(message));
      posted(end.endpoint.postSend(end.buffer, 0, message.length, 2, CompletionFlags.DEFAULT));
      Layer.check(
          Arrays.equals(
              message, end.buffer.memory().asSlice(MOST_BYTES, end.receive()).toArray(JAVA_BYTE)));
    }
  }

  private void echo(ConnectionRequest request) throws InterruptedException {
    try (End end = new End(adapter)) {
      request.accept(end.endpoint, new byte[0]);
      long length = end.receive();
      Layer.dawdle();
      posted(end.endpoint.postSend(end.buffer, MOST_BYTES, length, 2, CompletionFlags.DEFAULT));
      while (true) {
        end.next();
      }
    }
  }

  private static void posted(boolean taken) {
    if (!taken) {
      throw new IllegalStateException("An endpoint's queue was full");
    }
  }
}
