package dev.verbena.core.spi;

import dev.verbena.core.Advertisement;
import dev.verbena.core.Capability;
import dev.verbena.core.Completion;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.DatagramWork;
import dev.verbena.core.Destination;
import dev.verbena.core.Gid;
import dev.verbena.core.Membership;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.RouteHeader;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A datagram endpoint's checks and destinations. The hooks get checked arguments. Those that may
 * wait run without the setup lock, so they can race with {@link #release}.
 */
public abstract class AbstractDatagramEndpoint extends AbstractQueuePair
    implements DatagramEndpoint {
  /** The answer to a lookup. */
  public record Found(Path path, int queuePair, int queueKey) {}

  private final DatagramSetup setup;
  private final DatagramBuilder work;
  private final Set<InetAddress> groups = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable RdmaException> failure = new AtomicReference<>();

  @SuppressWarnings("this-escape") // The builders only keep the reference.
  protected AbstractDatagramEndpoint(DatagramSetup setup) {
    super("datagram endpoint", setup.queues());
    this.setup = setup;
    work = new DatagramBuilder(this, new WorkBuilder(this, setup.queues(), counters()));
  }

  /** Queues a datagram, on the terms of {@link #postSend}. */
  protected abstract boolean postDatagram(SendRequest request, Target target);

  /** Finds the way to a host. */
  protected abstract Path pathTo(InetAddress host);

  /** Finds the way back to a sender on InfiniBand, where a datagram need not have a header. */
  protected Path pathBack(int lid, int serviceLevel, @Nullable Gid gid) {
    throw new AssertionError(place() + " reported a LID, and cannot send to one");
  }

  /** Asks a host for a service, waiting at most the options' timeout. */
  protected abstract Found find(InetSocketAddress service) throws InterruptedException;

  /** Joins a group, waiting at most the options' timeout. Freeing the path leaves it. */
  protected abstract Path joinGroup(InetAddress group, boolean sendOnly)
      throws InterruptedException;

  protected abstract AbstractAdvertisement createAdvertisement(int port);

  /** Records why the endpoint stopped. Only the first call counts. */
  public final void failed(RdmaException cause) {
    failure.compareAndSet(null, cause);
  }

  @Override
  public final DatagramWork work(long id) {
    return work.begin(id);
  }

  @Override
  public final Destination destination(InetAddress address, int queuePair, int queueKey) {
    checkHost(address);
    checkQueuePair(queuePair);
    if (queueKey < 0) {
      throw new IllegalArgumentException(
          "Queue keys with the top bit set are reserved: 0x" + Integer.toHexString(queueKey));
    }
    Path path = pathTo(address);
    return adopt(path, () -> new Target(this, path, address, queuePair, queueKey));
  }

  @Override
  public final Destination lookUp(InetSocketAddress service) throws InterruptedException {
    AbstractDevice.checkResolved(service, Reason.UNREACHABLE);
    InetAddress host = service.getAddress();
    checkHost(host);
    Found found = find(service);
    return adopt(
        found.path, () -> new Target(this, found.path, host, found.queuePair, found.queueKey));
  }

  @Override
  public final Destination senderOf(Completion received, MemorySegment memory, long offset) {
    int queuePair = received.sourceQueuePair();
    if (received.queuePair() != this || queuePair == 0) {
      throw new IllegalArgumentException(
          "The completion is not of a datagram that this endpoint received");
    }
    checkQueuePair(queuePair);
    MemorySegment header = memory.asSlice(offset, RouteHeader.BYTES);
    Gid gid = received.hasRouteHeader() ? RouteHeader.source(header, 0) : new Gid(0, 0);
    InetAddress host = gid.address();
    Path path;
    if (received instanceof CompletionBatch own && own.sourceLid() != 0) {
      checkOpen();
      path = pathBack(own.sourceLid(), own.serviceLevel(), own.hasRouteHeader() ? gid : null);
    } else {
      checkHost(host);
      path = pathTo(host);
    }
    return adopt(path, () -> new Target(this, path, host, queuePair, options().queueKey()));
  }

  @Override
  public final Advertisement advertise(int port) {
    if (port < 0 || port > 0xffff) {
      throw new IllegalArgumentException("A port is 0 to 65535, not " + port);
    }
    return make(() -> createAdvertisement(port));
  }

  @Override
  public final Membership join(InetAddress group) throws InterruptedException {
    checkGroup(group);
    if (!groups.add(group)) {
      throw new IllegalStateException(
          "The endpoint has joined " + group.getHostAddress() + " already");
    }
    try {
      Path path = joinGroup(group, false);
      return adopt(path, () -> new Target.Group(this, path, group, false));
    } catch (RuntimeException | InterruptedException e) {
      left(group);
      throw e;
    }
  }

  @Override
  public final Membership joinToSend(InetAddress group) throws InterruptedException {
    checkGroup(group);
    Path path = joinGroup(group, true);
    return adopt(path, () -> new Target.Group(this, path, group, true));
  }

  @Override
  public final InetAddress address() {
    return setup.address();
  }

  @Override
  public final DatagramOptions options() {
    return setup.options();
  }

  @Override
  public final Optional<RdmaException> failure() {
    return Optional.ofNullable(failure.get());
  }

  @Override
  public final String place() {
    return "the datagram endpoint at " + address().getHostAddress();
  }

  @Override
  public final String toString() {
    return "Datagram endpoint 0x%06x at %s on %s"
        .formatted(number(), address().getHostAddress(), setup.queues().device());
  }

  @Override
  protected final boolean postSend(SendRequest request) {
    return postDatagram(request, work.target());
  }

  @Override
  final void checkCanSend() {
    checkOpen();
  }

  final void left(InetAddress group) {
    groups.remove(group);
  }

  private <T extends Target> T adopt(Path path, Supplier<T> factory) {
    try {
      return make(factory);
    } catch (RuntimeException e) {
      path.free();
      throw e;
    }
  }

  private static void checkQueuePair(int number) {
    if (number < 2 || number >= Destination.MULTICAST_QUEUE_PAIR) {
      throw new IllegalArgumentException(
          "An endpoint's queue pair number is 2 to 0xfffffe, not 0x" + Integer.toHexString(number));
    }
  }

  private void checkHost(InetAddress host) {
    if (host.isMulticastAddress() || host.isAnyLocalAddress()) {
      throw new IllegalArgumentException(
          host.getHostAddress() + " is not the address of a host; to reach a group, join it");
    }
    checkFamily(host);
  }

  private void checkGroup(InetAddress group) {
    setup.queues().device().require(Capability.MULTICAST);
    if (!group.isMulticastAddress()) {
      throw new IllegalArgumentException(
          group.getHostAddress()
              + " is a unicast address, not a multicast group; groups are in 224.0.0.0/4 and"
              + " ff00::/8");
    }
    checkFamily(group);
  }

  private void checkFamily(InetAddress other) {
    checkOpen();
    if (other.getClass() != address().getClass()) {
      throw new RdmaException(
          Reason.UNREACHABLE,
          "%s cannot be reached from %s, as one is IPv4 and the other IPv6"
              .formatted(other.getHostAddress(), place()),
          "Make the endpoint at an address of the same kind.");
    }
  }
}
