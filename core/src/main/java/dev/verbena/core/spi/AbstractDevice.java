package dev.verbena.core.spi;

import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Counter;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import dev.verbena.core.Event;
import dev.verbena.core.EventQueue;
import dev.verbena.core.Limit;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.support.Beans;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The root of a device's resources. The {@code create} methods get checked arguments. */
public abstract class AbstractDevice extends Resource implements Device {
  private final String name;
  private final EventHub events = new EventHub();
  private final Set<AbstractConnectionRequest> unanswered = ConcurrentHashMap.newKeySet();
  private final Totals totals = new Totals();
  private volatile @Nullable AbstractDomain ownDomain;
  private final Beans.Registration bean = new Bean();

  protected AbstractDevice(String name) {
    super("device");
    this.name = name;
  }

  protected abstract AbstractDomain createDomain();

  protected abstract AbstractCompletionQueue createCompletionQueue(int capacity);

  /** A device that has several completion vectors overrides this. */
  protected AbstractCompletionQueue createCompletionQueue(int capacity, int vector) {
    return createCompletionQueue(capacity);
  }

  protected abstract AbstractConnection createConnection(ConnectionSetup setup);

  /** A device that has {@link Capability#DATAGRAMS} overrides this. */
  protected AbstractDatagramEndpoint createDatagramEndpoint(DatagramSetup setup) {
    throw new AssertionError(name + " claims datagrams and has none");
  }

  protected abstract AbstractListener createListener(
      InetSocketAddress address, ListenOptions options);

  /** Frees the device, once all of its resources have closed. */
  protected abstract void releaseDevice();

  /** Returns the part of a total that belongs to no queue pair. */
  protected long ownCount(Counter counter) {
    return 0;
  }

  /** Tells subscribers of an event that concerns the whole device. Any thread may call it. */
  public final void publish(Event.Kind kind, String description) {
    events.publish(kind, description, null, null);
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final Domain domain() {
    AbstractDomain domain = ownDomain;
    return domain != null ? domain : whileOpen(this::makeOwnDomain);
  }

  @Override
  public final Domain newDomain() {
    return make(this::createDomain);
  }

  @Override
  public final AbstractCompletionQueue newCompletionQueue(int capacity) {
    checkRange(Limit.COMPLETION_QUEUE_CAPACITY, 1, capacity, "A completion queue's capacity");
    return make(() -> createCompletionQueue(capacity));
  }

  @Override
  public final AbstractCompletionQueue newCompletionQueue(int capacity, int vector) {
    checkRange(Limit.COMPLETION_QUEUE_CAPACITY, 1, capacity, "A completion queue's capacity");
    if (vector < 0) {
      throw new IllegalArgumentException("A completion vector must be at least 0, not " + vector);
    }
    checkRange(Limit.COMPLETION_VECTORS, 1, vector + 1L, "The number of vectors that this needs");
    return make(() -> createCompletionQueue(capacity, vector));
  }

  @Override
  public final EventQueue newEventQueue(int capacity) {
    if (capacity < 1) {
      throw new IllegalArgumentException("An event queue cannot have the capacity " + capacity);
    }
    return whileOpen(() -> events.subscribe(capacity));
  }

  @Override
  public final Connection newConnection(ConnectionOptions options) {
    return newQueuePair(options, this::createConnection);
  }

  @Override
  public final DatagramEndpoint newDatagramEndpoint(InetAddress address, DatagramOptions options) {
    require(Capability.DATAGRAMS);
    if (address.isAnyLocalAddress() || address.isMulticastAddress()) {
      throw new IllegalArgumentException(
          "A datagram endpoint needs the address of one interface, not "
              + address.getHostAddress());
    }
    return newQueuePair(
        DatagramSetup.queueOptions(options),
        queues -> createDatagramEndpoint(new DatagramSetup(queues, address, options)));
  }

  @Override
  public final Connection connect(InetSocketAddress address, ConnectionOptions options)
      throws InterruptedException {
    Connection connection = newConnection(options);
    try {
      connection.connect(address);
      return connection;
    } catch (RuntimeException | InterruptedException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public final Listener listen(InetSocketAddress address, ListenOptions options) {
    checkResolved(address, Reason.ADDRESS_UNAVAILABLE);
    checkServicePrefix(options.servicePrefix());
    return make(() -> createListener(address, options));
  }

  @Override
  public final long count(Counter counter) {
    return totals.get(counter) + ownCount(counter);
  }

  @Override
  public final String toString() {
    return name;
  }

  @Override
  protected final void release() {
    Beans.hide(bean);
    unanswered.forEach(AbstractConnectionRequest::close);
    try {
      releaseDevice();
    } finally {
      events.close();
    }
  }

  /** Fails in words unless the device has the capability. */
  public final void require(Capability capability) {
    if (!supports(capability)) {
      throw new RdmaException(
          Reason.UNSUPPORTED,
          "The " + name + " device does not support " + Failures.words(capability),
          "Check Device.supports first, or use another device; 'verbena devices' lists them.");
    }
  }

  final void checkRange(Limit limit, long least, long value, String what) {
    if (value < least) {
      throw new IllegalArgumentException(what + " must be at least " + least + ", not " + value);
    }
    long most = limit(limit);
    if (value > most) {
      throw new RdmaException(
          Reason.LIMIT_EXCEEDED,
          "%s is %d, but the %s device allows %d".formatted(what, value, name, most),
          "Ask for no more than Device.limit(Limit." + limit + ").");
    }
  }

  final void checkServicePrefix(long prefix) {
    if (prefix != ConnectionOptions.IP_SERVICE_PREFIX) {
      require(Capability.SERVICE_IDS);
    }
  }

  /** Refuses a host name that has no address. */
  public static void checkResolved(InetSocketAddress address, Reason reason) {
    if (address.isUnresolved()) {
      throw new RdmaException(
          reason,
          "The host name '" + address.getHostString() + "' has no address",
          "Check its spelling, or give an IP address.");
    }
  }

  /** Starts monitoring, once the device is fully made. */
  final void show() {
    Beans.show(bean);
  }

  final List<AbstractQueuePair> queuePairs() {
    return totals.open();
  }

  final EventHub events() {
    return events;
  }

  final Set<AbstractConnectionRequest> unanswered() {
    return unanswered;
  }

  final boolean isOwnDomain(AbstractDomain domain) {
    return domain == ownDomain;
  }

  private <T extends AbstractQueuePair> T newQueuePair(
      ConnectionOptions options, Function<ConnectionSetup, T> factory) {
    return whileOpen(
        () -> {
          ConnectionSetup setup = ConnectionSetup.reserve(this, options);
          try {
            T queuePair = make(() -> factory.apply(setup), setup.needs());
            totals.add(queuePair);
            return queuePair;
          } catch (RuntimeException | Error e) {
            setup.giveBack();
            throw e;
          }
        });
  }

  private AbstractDomain makeOwnDomain() {
    AbstractDomain domain = ownDomain;
    if (domain == null) {
      domain = make(this::createDomain);
      ownDomain = domain;
    }
    return domain;
  }

  private final class Bean implements Beans.Registration {
    @Override
    public Runnable register() {
      return DeviceBean.register(AbstractDevice.this);
    }
  }
}
