package dev.verbena.dat;

import static dev.verbena.harness.Waits.PATIENCE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.InetAddress;

/** An adapter with one of everything. */
public final class Side implements AutoCloseable {
  public static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  public final InterfaceAdapter adapter;
  public final ProtectionZone zone;
  public final EventDispatcher transfers;
  public final EventDispatcher connections;
  public final LocalMemoryRegion memory;
  public Endpoint endpoint;
  private final DatEvent event = DatEvent.create();

  public Side(InterfaceAdapter adapter) {
    this.adapter = adapter;
    zone = adapter.createProtectionZone();
    transfers =
        adapter.createEventDispatcher(
            16, EventStream.DTO, EventStream.RMR_BIND, EventStream.SOFTWARE);
    connections =
        adapter.createEventDispatcher(16, EventStream.CONNECTION, EventStream.CONNECTION_REQUEST);
    memory =
        zone.allocate(64, adapter.attributes().atomics() ? Privilege.values() : Privilege.all());
    renew();
  }

  public void renew() {
    endpoint =
        adapter.createEndpoint(
            zone,
            transfers,
            transfers,
            connections,
            EndpointAttributes.defaults().maxSegments(2).maxRequests(8));
  }

  public void connectTo(Side server, InetAddress address) throws InterruptedException {
    try (ServicePoint point =
        server.adapter.createPublicServicePoint(ServicePoint.ANY_QUALIFIER, server.connections)) {
      endpoint.connect(address, point.qualifier(), PATIENCE, new byte[] {1});
      ConnectionRequest request = server.news(EventNumber.CONNECTION_REQUEST).request();
      assertEquals(1, request.privateData()[0]);
      request.accept(server.endpoint, new byte[] {2});
      assertEquals(2, news(EventNumber.CONNECTION_ESTABLISHED).privateData()[0]);
      assertTrue(endpoint.localAddress().isPresent());
      server.news(EventNumber.CONNECTION_ESTABLISHED);
      assertTrue(server.endpoint.localAddress().isPresent());
    }
  }

  public DatEvent news(EventNumber expected) throws InterruptedException {
    assertTrue(connections.await(PATIENCE, event));
    assertEquals(expected, event.number());
    return event;
  }

  public DatEvent done(long cookie, DtoStatus status) throws InterruptedException {
    assertTrue(transfers.await(PATIENCE, event));
    assertEquals(cookie + " " + status, event.cookie() + " " + event.status());
    return event;
  }

  public DatEvent done(long cookie) throws InterruptedException {
    return done(cookie, DtoStatus.SUCCESS);
  }

  @Override
  public void close() {
    adapter.close();
  }
}
