package dev.verbena.ibverbs;

import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_ADDR_CHANGE;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_DEVICE_REMOVAL;
import static dev.verbena.ibverbs.binding.Constants.RDMA_PS_TCP;

import dev.verbena.core.Capability;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Event;
import dev.verbena.core.Limit;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.spi.AbstractCompletionQueue;
import dev.verbena.core.spi.AbstractConnection;
import dev.verbena.core.spi.AbstractDatagramEndpoint;
import dev.verbena.core.spi.AbstractDevice;
import dev.verbena.core.spi.AbstractDomain;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.DatagramSetup;
import dev.verbena.core.spi.Failures;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.CallFailures;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.card.Card;
import dev.verbena.ibverbs.card.CardDescriptors;
import dev.verbena.ibverbs.card.CardEvents;
import dev.verbena.ibverbs.card.Cards;
import dev.verbena.ibverbs.cm.CmChannel;
import dev.verbena.ibverbs.cm.CmEvent;
import dev.verbena.ibverbs.cm.CmFailures;
import dev.verbena.ibverbs.cm.CmId;
import dev.verbena.ibverbs.cm.IbverbsListener;
import dev.verbena.ibverbs.datagram.IbverbsEndpoint;
import dev.verbena.ibverbs.memory.IbverbsDomain;
import dev.verbena.ibverbs.qp.QueuePairMonitor;
import dev.verbena.ibverbs.queue.IbverbsCompletionQueue;
import dev.verbena.linux.Errno;
import dev.verbena.runtime.EventLoop;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** One card, with a context, a connection manager channel and a thread of its own. */
public final class IbverbsDevice extends AbstractDevice {
  /** The kernel's backlog only covers requests that the device's thread has not read yet. */
  private static final int KERNEL_BACKLOG = 1024;

  private final Card card;
  private final CmChannel manager;
  private final CardDescriptors descriptors;
  private final EventLoop loop;
  private final CardEvents events;
  private final QueuePairMonitor monitor;
  private final AtomicBoolean lost = new AtomicBoolean();
  private final Set<IbverbsListener> listeners = ConcurrentHashMap.newKeySet();
  private int nextVector;

  private IbverbsDevice(
      Card card,
      CmChannel manager,
      CardDescriptors descriptors,
      EventLoop loop,
      Handle completionChannel) {
    super(IbverbsProvider.NAME + ":" + card.name());
    this.card = card;
    this.manager = manager;
    this.descriptors = descriptors;
    this.loop = loop;
    monitor = new QueuePairMonitor(loop);
    events = new CardEvents(this, completionChannel);
  }

  /** Makes a device, which holds the card open itself. */
  static IbverbsDevice open(Card card) {
    try (CmChannel manager = new CmChannel();
        Handle channel = CardEvents.newCompletionChannel(card)) {
      CardDescriptors descriptors = new CardDescriptors();
      EventLoop loop = EventLoop.start("verbena-ibverbs:" + card.name(), descriptors);
      try {
        IbverbsDevice device = new IbverbsDevice(card, manager, descriptors, loop, channel);
        device.start(channel);
        return device;
      } catch (RuntimeException e) {
        loop.stop();
        throw e;
      }
    }
  }

  private void start(Handle completionChannel) {
    descriptors.hold(completionChannel);
    // Some drivers tell of their removal only through the manager, to ids that are bound to them.
    try (CmId lookout = manager.newId(RDMA_PS_TCP, _ -> {})) {
      Cards.addressesOf(card.name(), manager).stream()
          .findFirst()
          .ifPresent(address -> lookout.bind(new InetSocketAddress(address, 0)));
      descriptors.hold(lookout.handle());
    }
    events.watch(descriptors);
    descriptors.watch(
        manager.descriptor(),
        () -> {
          // The card says why a connection broke, and the manager only that it did.
          events.takeAsyncEvents();
          manager.dispatch(this::observe);
        });
  }

  public Card card() {
    return card;
  }

  public CmChannel manager() {
    return manager;
  }

  public EventLoop loop() {
    return loop;
  }

  public CardDescriptors descriptors() {
    return descriptors;
  }

  public CardEvents events() {
    return events;
  }

  public QueuePairMonitor monitor() {
    return monitor;
  }

  /** Returns the open listeners, which add and remove themselves. */
  public Set<IbverbsListener> listeners() {
    return listeners;
  }

  public boolean isLost() {
    return lost.get();
  }

  /** Announces, once, that the card is gone, and ends every queue pair. */
  public void lose() {
    if (!lost.getAndSet(true)) {
      RdmaException cause = CallFailures.cardLost(card.name());
      publish(Event.Kind.DEVICE_LOST, cause.problem());
      monitor.forEach(owner -> owner.end(cause));
    }
  }

  /** Binds an id to an address of this card, or to the wildcard. */
  public void bind(CmId id, InetSocketAddress address) {
    InetAddress host = address.getAddress();
    // The kernel would take a loopback address for the wildcard, and listen to the whole network.
    int errno = Cards.isLoopback(host) ? Errno.EADDRNOTAVAIL : id.bind(address);
    if (errno == Errno.EADDRNOTAVAIL
        || errno == Errno.ENODEV
        || (errno == 0 && !id.card().orElse(card.name()).equals(card.name()))) {
      throw Failures.addressUnavailable(name(), host, Cards.addressesOf(card.name(), manager));
    } else if (errno != 0) {
      throw CmFailures.ofBinding(address, errno);
    }
  }

  /** Returns an id that listens at an address of this card, or at the wildcard. */
  public CmId listen(int portSpace, InetSocketAddress address, Consumer<CmEvent> handler) {
    CmId id = manager.newId(portSpace, handler);
    try {
      bind(id, address);
      // On iWARP, an accepted connection has its listener's traffic class.
      int errno = id.setTrafficClass(ConnectionOptions.defaults().trafficClass());
      errno = errno != 0 ? errno : Call.RDMA_LISTEN.attempt(id.address(), KERNEL_BACKLOG);
      if (errno != 0) {
        throw CmFailures.ofBinding(address, errno);
      }
      return id;
    } catch (RuntimeException e) {
      id.close();
      throw e;
    }
  }

  public RdmaException noLoopback(InetSocketAddress peer) {
    return CmFailures.loopback(name(), peer, Cards.addressesOf(card.name(), manager));
  }

  @Override
  public boolean supports(Capability capability) {
    return card.supports(capability);
  }

  @Override
  public long limit(Limit limit) {
    return card.limit(limit);
  }

  @Override
  protected AbstractDomain createDomain() {
    checkPresent();
    return new IbverbsDomain(this);
  }

  @Override
  protected AbstractCompletionQueue createCompletionQueue(int capacity) {
    nextVector = (nextVector + 1) % (int) limit(Limit.COMPLETION_VECTORS);
    return createCompletionQueue(capacity, nextVector);
  }

  @Override
  protected AbstractCompletionQueue createCompletionQueue(int capacity, int vector) {
    checkPresent();
    return new IbverbsCompletionQueue(this, capacity, vector);
  }

  @Override
  protected AbstractConnection createConnection(ConnectionSetup setup) {
    checkPresent();
    return new IbverbsConnection(this, setup);
  }

  @Override
  protected AbstractDatagramEndpoint createDatagramEndpoint(DatagramSetup setup) {
    checkPresent();
    return IbverbsEndpoint.open(this, setup);
  }

  @Override
  protected AbstractListener createListener(InetSocketAddress address, ListenOptions options) {
    checkPresent();
    return new IbverbsListener(this, address, options);
  }

  @Override
  protected void releaseDevice() {
    loop.stop();
  }

  private void checkPresent() {
    if (isLost()) {
      throw CallFailures.cardLost(card.name());
    }
  }

  private void observe(CmEvent event) {
    if (event.type() == RDMA_CM_EVENT_DEVICE_REMOVAL
        && event.card().equals(Optional.of(card.name()))) {
      lose();
    } else if (event.type() == RDMA_CM_EVENT_ADDR_CHANGE) {
      publish(
          Event.Kind.ADDRESS_CHANGED, "An address of " + card.name() + " moved to another port");
    }
  }
}
