package dev.verbena.examples.dat;

import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.DatEvent;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EndpointAttributes;
import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.EventStream;
import dev.verbena.dat.InterfaceAdapter;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.Privilege;
import dev.verbena.dat.ProtectionZone;
import dev.verbena.dat.Registry;
import dev.verbena.dat.ServicePoint;
import dev.verbena.dat.v12.Dat12;
import dev.verbena.dat.v20.Dat20;
import java.net.InetAddress;
import java.time.Duration;

/** A 1.2 client sends a message to a 2.0 server. */
final class Greeting {
  static final Duration TIMEOUT = Duration.ofSeconds(10);
  final DatEvent event = DatEvent.create();

  void main(String[] args) throws InterruptedException {
    String name = args.length > 0 ? args[0] : "shm";
    Registry registry = Registry.ofDevices();
    try (InterfaceAdapter server = Dat20.open(registry, name);
        InterfaceAdapter client = Dat12.open(registry, name)) {
      ProtectionZone zone = server.createProtectionZone();
      EventDispatcher events = dispatcher(server);
      Endpoint endpoint =
          server.createEndpoint(zone, events, events, events, EndpointAttributes.defaults());
      LocalMemoryRegion inbox = zone.allocate(64, Privilege.LOCAL_WRITE);
      if (!endpoint.postReceive(inbox, 0, 64, 1)) {
        throw new IllegalStateException("The receive queue is full");
      }
      ServicePoint point = server.createPublicServicePoint(ServicePoint.ANY_QUALIFIER, events);

      ProtectionZone own = client.createProtectionZone();
      EventDispatcher news = dispatcher(client);
      Endpoint caller = client.createEndpoint(own, news, news, news, EndpointAttributes.defaults());
      caller.connect(InetAddress.getLoopbackAddress(), point.qualifier(), TIMEOUT, new byte[0]);
      next(events).request().accept(endpoint, new byte[0]);
      IO.println(next(events).number());
      next(news);

      LocalMemoryRegion message = own.allocate(64, Privilege.LOCAL_READ);
      message.memory().setString(0, "Hello from 1.2");
      while (!caller.postSend(message, 0, 64, 2, CompletionFlags.DEFAULT)) {
        next(news); // The queue is full. Taking a completion makes room.
      }
      next(events);
      IO.println(inbox.memory().getString(0));
    }
  }

  EventDispatcher dispatcher(InterfaceAdapter adapter) {
    return adapter.createEventDispatcher(
        8, EventStream.DTO, EventStream.CONNECTION, EventStream.CONNECTION_REQUEST);
  }

  DatEvent next(EventDispatcher dispatcher) throws InterruptedException {
    if (!dispatcher.await(TIMEOUT, event)) {
      throw new IllegalStateException("Nothing happened");
    }
    event.check();
    return event;
  }
}
