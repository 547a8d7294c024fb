package dev.verbena.dat.provider;

import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.EventNumber;
import dev.verbena.dat.EventStream;
import dev.verbena.dat.ServicePoint;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A service point: a listener on each of the adapter's interfaces, all on one port. */
final class ServicePointImpl extends Node implements ServicePoint {
  private static final System.Logger LOG = System.getLogger("dev.verbena.dat");

  final AdapterImpl adapter;
  final @Nullable EndpointImpl reserved;
  private final DispatcherImpl events;
  private final ListenOptions options;
  private final Map<Rail, Listener> listeners = new HashMap<>();
  private volatile long qualifier;

  /** Whether a reserved point has had its one request. */
  private boolean spent;

  private ServicePointImpl(
      AdapterImpl adapter,
      long qualifier,
      @Nullable EndpointImpl reserved,
      DispatcherImpl events,
      ListenOptions options) {
    super(reserved == null ? Kind.PUBLIC_POINT : Kind.RESERVED_POINT, adapter.lock);
    this.adapter = adapter;
    this.qualifier = qualifier;
    this.reserved = reserved;
    this.events = events;
    this.options = options;
  }

  /** Needs the lock. */
  static ServicePointImpl create(
      AdapterImpl adapter,
      long qualifier,
      @Nullable EndpointImpl reserved,
      EventDispatcher requests,
      ListenOptions options) {
    DispatcherImpl events = adapter.sibling(DispatcherImpl.class, requests);
    events.checkStream(EventStream.CONNECTION_REQUEST, Subtype.INVALID_HANDLE_EVD_CR);
    ServicePointImpl point = new ServicePointImpl(adapter, qualifier, reserved, events, options);
    if (reserved != null) {
      reserved.require(Endpoint.State.UNCONNECTED, "be reserved");
      reserved.move(Endpoint.State.UNCONNECTED, Endpoint.State.RESERVED);
      point.use(reserved);
    }
    point.use(events);
    try {
      point.listen(adapter.activeRail());
      adapter.rails.all().stream().filter(rail -> rail.up).forEach(point::listen);
      return point;
    } catch (RuntimeException e) {
      point.close();
      throw e;
    }
  }

  @Override
  public long qualifier() {
    return qualifier;
  }

  @Override
  void release() {
    listeners.values().forEach(Listener::close);
    if (reserved != null && !spent) {
      reserved.move(Endpoint.State.RESERVED, Endpoint.State.UNCONNECTED);
    }
  }

  void cameUp(Rail rail) {
    try {
      listen(rail);
    } catch (RdmaException e) {
      LOG.log(
          Level.WARNING, "A service point cannot listen on {0}: {1}", rail.name, e.getMessage());
    }
  }

  private void listen(Rail rail) {
    if (listeners.containsKey(rail)) {
      return;
    }
    Listener listener =
        rail.device.listen(
            new InetSocketAddress(rail.address, Wire.port(qualifier)),
            options.backlog(Math.max(options.backlog(), events.length())));
    listeners.put(rail, listener);
    if (qualifier == ANY_QUALIFIER) {
      qualifier = listener.address().getPort();
    }
    listener.onReady(() -> drain(rail, listener));
    drain(rail, listener);
  }

  private void drain(Rail rail, Listener listener) {
    synchronized (lock) {
      while (!isClosed() && !listener.arm()) {
        listener.poll().ifPresent(request -> admit(rail, request));
      }
    }
  }

  private void admit(Rail rail, dev.verbena.core.ConnectionRequest arrived) {
    if (spent || events.isFull()) {
      arrived.close();
      return;
    }
    RequestImpl request = new RequestImpl(this, rail, arrived);
    request.use(events);
    if (reserved != null) {
      spent = true;
      stopUsing(reserved);
      request.use(reserved);
      reserved.move(Endpoint.State.RESERVED, Endpoint.State.PASSIVE_CONNECTION_PENDING);
    }
    events.deliver(Notice.about(EventNumber.CONNECTION_REQUEST, request, null));
  }
}
