package dev.verbena.dat.provider;

import dev.verbena.core.Device;
import dev.verbena.core.Event;
import dev.verbena.core.EventQueue;
import dev.verbena.core.ListenOptions;
import dev.verbena.dat.AdapterAttributes;
import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EndpointAttributes;
import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.EventNumber;
import dev.verbena.dat.EventStream;
import dev.verbena.dat.Handle;
import dev.verbena.dat.InterfaceAdapter;
import dev.verbena.dat.NotificationObject;
import dev.verbena.dat.ProtectionZone;
import dev.verbena.dat.ProviderEntry;
import dev.verbena.dat.ServicePoint;
import dev.verbena.dat.SharedReceiveQueue;
import dev.verbena.dat.ThreadSafety;
import dev.verbena.runtime.Timer;
import dev.verbena.runtime.Workers;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An adapter: it makes the other objects, and tells them when an interface comes or goes. */
public final class AdapterImpl extends Node implements InterfaceAdapter {
  /** The JDK announces no change of an interface, so an adapter that has a spare one looks. */
  private static final Duration LOOK_INTERVAL = Duration.ofMillis(200);

  private static final int ASYNC_LENGTH = 64;
  private static final int DEVICE_EVENTS = 1 << 14;

  final Rails rails;
  final boolean threadSafe;

  /** Whether it is a 2.0 adapter. */
  final boolean extended;

  private final ProviderEntry entry;
  private final DispatcherImpl async;
  private volatile @Nullable Timer watcher;

  private AdapterImpl(ProviderEntry entry, Rails rails) {
    super(Kind.ADAPTER, new Object());
    this.entry = entry;
    this.rails = rails;
    threadSafe = entry.threadSafety() == ThreadSafety.THREADSAFE;
    extended = entry.version().equals(ApiVersion.V2_0);
    async = new DispatcherImpl(this, ASYNC_LENGTH, Set.of(EventStream.ASYNC));
  }

  public static InterfaceAdapter open(ProviderEntry entry, SystemNetwork network) {
    return start(entry, network);
  }

  static AdapterImpl start(ProviderEntry entry, Network network) {
    if (!List.of(ApiVersion.V1_2, ApiVersion.V2_0).contains(entry.version())) {
      throw Errors.unsupported(
          "The entry is for the API version " + entry.version(), "Add one for u1.2 or u2.0.");
    }
    AdapterImpl adapter = new AdapterImpl(entry, Rails.open(entry, network));
    for (Device device : adapter.rails.devices()) {
      EventQueue events = device.newEventQueue(DEVICE_EVENTS);
      events.onReady(() -> adapter.drain(events));
      adapter.drain(events);
    }
    if (adapter.rails.all().size() > 1) {
      adapter.watch();
    }
    return adapter;
  }

  @Override
  public AdapterAttributes attributes() {
    checkOpen();
    return Attributes.of(entry, rails, extended);
  }

  @Override
  public InetAddress address() {
    return rails.active().address;
  }

  @Override
  public EventDispatcher asyncEvents() {
    return async;
  }

  @Override
  public ProtectionZone createProtectionZone() {
    return make(() -> new ZoneImpl(this));
  }

  @Override
  public EventDispatcher createEventDispatcher(int length, EventStream... streams) {
    if (streams.length == 0 || List.of(streams).contains(EventStream.ASYNC)) {
      throw Errors.invalidParameter(
          Subtype.INVALID_ARG2,
          "A dispatcher needs at least one stream, and cannot take ASYNC",
          "Name its streams. The adapter's asyncEvents has the ASYNC events.");
    }
    return make(() -> new DispatcherImpl(this, length, Set.copyOf(List.of(streams))));
  }

  @Override
  public NotificationObject createNotificationObject() {
    return make(() -> new NotifierImpl(lock));
  }

  @Override
  public Endpoint createEndpoint(
      ProtectionZone zone,
      EventDispatcher receives,
      EventDispatcher requests,
      EventDispatcher connections,
      EndpointAttributes attributes) {
    return make(
        () ->
            EndpointImpl.create(
                Wiring.of(this, zone, receives, requests, connections, null), attributes));
  }

  @Override
  public Endpoint createEndpoint(
      ProtectionZone zone,
      EventDispatcher receives,
      EventDispatcher requests,
      EventDispatcher connections,
      SharedReceiveQueue sharedReceives,
      EndpointAttributes attributes) {
    return make(
        () ->
            EndpointImpl.create(
                Wiring.of(this, zone, receives, requests, connections, sharedReceives),
                attributes));
  }

  @Override
  public ServicePoint createPublicServicePoint(long qualifier, EventDispatcher requests) {
    return listen(qualifier, null, requests, ListenOptions.defaults());
  }

  @Override
  public ServicePoint createPublicServicePoint(
      long qualifier, EventDispatcher requests, Collection<? extends InetAddress> allowedClients) {
    return listen(qualifier, null, requests, admitting(allowedClients));
  }

  @Override
  public ServicePoint createReservedServicePoint(
      long qualifier, Endpoint endpoint, EventDispatcher requests) {
    return listen(qualifier, Objects.requireNonNull(endpoint), requests, ListenOptions.defaults());
  }

  @Override
  public ServicePoint createReservedServicePoint(
      long qualifier,
      Endpoint endpoint,
      EventDispatcher requests,
      Collection<? extends InetAddress> allowedClients) {
    return listen(qualifier, Objects.requireNonNull(endpoint), requests, admitting(allowedClients));
  }

  @Override
  void release() {
    if (watcher != null) {
      watcher.cancel();
    }
    async.destroy();
    rails.close();
  }

  ApiVersion version() {
    return entry.version();
  }

  /** Returns the interface for a new connection. Needs the lock. */
  Rail activeRail() {
    lookAtInterfaces();
    if (!rails.active().up) {
      throw rails.allDown();
    }
    return rails.active();
  }

  /** Queues an asynchronous event. A program that reads none keeps the oldest. */
  void announce(EventNumber number, Handle handle, @Nullable DatException failure) {
    async.offer(Notice.about(number, handle, failure));
  }

  private ServicePoint listen(
      long qualifier,
      @Nullable Endpoint reserved,
      EventDispatcher requests,
      ListenOptions options) {
    return make(
        () ->
            ServicePointImpl.create(
                this,
                qualifier,
                reserved == null ? null : sibling(EndpointImpl.class, reserved),
                requests,
                options));
  }

  private static ListenOptions admitting(Collection<? extends InetAddress> clients) {
    if (clients.isEmpty()) {
      throw Errors.invalidParameter(
          Subtype.NO_SUBTYPE,
          "The list of allowed clients is empty",
          "Name at least one address, or give no list to admit all.");
    }
    return ListenOptions.defaults().peers(clients);
  }

  private void watch() {
    if (!isClosed()) {
      watcher =
          Workers.shared()
              .schedule(
                  LOOK_INTERVAL,
                  () -> {
                    try {
                      lookAtInterfaces();
                    } finally {
                      watch();
                    }
                  });
    }
  }

  private void lookAtInterfaces() {
    synchronized (lock) {
      if (isClosed() || rails.all().size() == 1) {
        return;
      }
      Rail before = rails.active();
      for (Rail changed : rails.refresh()) {
        if (changed.up) {
          users(ServicePointImpl.class).forEach(point -> point.cameUp(changed));
        } else {
          users(EndpointImpl.class).forEach(endpoint -> endpoint.wentDown(changed));
        }
      }
      if (rails.active() != before) {
        announce(EventNumber.IA_FAILOVER, this, null);
      }
    }
  }

  private void drain(EventQueue events) {
    do {
      for (Optional<Event> next = events.poll(); next.isPresent(); next = events.poll()) {
        handle(next.get());
      }
    } while (!events.arm());
  }

  private void handle(Event event) {
    switch (event.kind()) {
      case RECEIVES_LOW -> {
        synchronized (lock) {
          users(ZoneImpl.class).stream()
              .flatMap(zone -> zone.users(SharedQueueImpl.class).stream())
              .filter(shared -> event.sharedReceiveQueue().equals(Optional.of(shared.queue)))
              .forEach(shared -> announce(EventNumber.SRQ_LOW_WATERMARK, shared, null));
        }
      }
      case DEVICE_LOST ->
          announce(
              EventNumber.IA_CATASTROPHIC,
              this,
              new DatException(
                  DatException.Type.INSUFFICIENT_RESOURCES,
                  Subtype.RESOURCE_DEVICE,
                  event.description(),
                  "Close the adapter, and open it again when the device is back."));
      case PORT_UP, PORT_DOWN, ADDRESS_CHANGED -> lookAtInterfaces();
      case CONNECTED, DISCONNECTED -> {
        // Endpoints follow their connections' futures, which cannot overflow.
      }
    }
  }
}
