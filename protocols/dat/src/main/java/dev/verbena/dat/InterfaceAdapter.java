package dev.verbena.dat;

import java.net.InetAddress;
import java.util.Collection;

/** An open adapter (IA). {@link #free} is DAT's graceful close, and {@link #close} the abrupt. */
public interface InterfaceAdapter extends Handle {
  /** Returns what it is and what it can do. */
  AdapterAttributes attributes();

  /** Returns the address of its active interface, or the wildcard if its entry names none. */
  InetAddress address();

  /** Returns the dispatcher of its {@link EventStream#ASYNC} events, which lasts as long as it. */
  EventDispatcher asyncEvents();

  /** Makes a protection zone. */
  ProtectionZone createProtectionZone();

  /** Makes a dispatcher that holds at least {@code length} events of the given streams. */
  EventDispatcher createEventDispatcher(int length, EventStream... streams);

  /** Makes a notification object. */
  NotificationObject createNotificationObject();

  /** Makes an endpoint. One dispatcher may play several of the parts. */
  Endpoint createEndpoint(
      ProtectionZone zone,
      EventDispatcher receives,
      EventDispatcher requests,
      EventDispatcher connections,
      EndpointAttributes attributes);

  /** Makes an endpoint that takes its receives from a shared queue of the same zone. */
  Endpoint createEndpoint(
      ProtectionZone zone,
      EventDispatcher receives,
      EventDispatcher requests,
      EventDispatcher connections,
      SharedReceiveQueue sharedReceives,
      EndpointAttributes attributes);

  /**
   * Listens on all of the adapter's interfaces. A request that finds the dispatcher full is
   * refused.
   *
   * @param qualifier the port, or {@link ServicePoint#ANY_QUALIFIER}
   */
  ServicePoint createPublicServicePoint(long qualifier, EventDispatcher requests);

  /** Listens as well, and refuses a request from any address but these. The program sees none. */
  ServicePoint createPublicServicePoint(
      long qualifier, EventDispatcher requests, Collection<? extends InetAddress> allowedClients);

  /** Listens for one request, for which it reserves an unconnected endpoint. */
  ServicePoint createReservedServicePoint(
      long qualifier, Endpoint endpoint, EventDispatcher requests);

  /** Listens for one request from one of these addresses. Others do not use the point up. */
  ServicePoint createReservedServicePoint(
      long qualifier,
      Endpoint endpoint,
      EventDispatcher requests,
      Collection<? extends InetAddress> allowedClients);
}
