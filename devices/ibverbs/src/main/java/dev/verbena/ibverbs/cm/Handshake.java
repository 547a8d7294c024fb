package dev.verbena.ibverbs.cm;

import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_COMM_EST;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_ADDR_ERROR;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_ADDR_RESOLVED;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_CONNECT_ERROR;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_CONNECT_RESPONSE;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_DISCONNECTED;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_ESTABLISHED;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_REJECTED;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_ROUTE_ERROR;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_ROUTE_RESOLVED;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_UNREACHABLE;
import static dev.verbena.ibverbs.binding.Constants.RDMA_PS_TCP;

import dev.verbena.core.Limit;
import dev.verbena.core.QueuePairAddress;
import dev.verbena.core.RdmaException;
import dev.verbena.ibverbs.IbverbsConnection;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.card.Cards;
import dev.verbena.ibverbs.qp.LocalPort;
import dev.verbena.ibverbs.qp.QueuePair;
import dev.verbena.ibverbs.qp.QueuePairOwner;
import dev.verbena.runtime.Workers;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One connection's dealings with the connection manager. The monitor of its {@link QueuePairOwner}
 * guards it.
 *
 * <p>The queue pair is ours and not the manager's, which is only told its number. So it can take
 * receives before there is a route, and its retries and timers can follow this end's options.
 */
public final class Handshake {
  private enum Step {
    IDLE,
    RESOLVING,
    REQUESTED,
    ACCEPTED,
    ESTABLISHED,
    /** Connected by queue pair addresses. */
    DIRECT
  }

  /** What both ends have agreed on. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Outcome(InetSocketAddress local, byte[] privateData) {}

  /**
   * For iWARP's calls that wait for the peer: Soft-iWARP opens its TCP connection inside the
   * connect, and no driver lets go of an id until the request is answered or times out.
   */
  private static final Executor WAITERS = new Workers("verbena-ibverbs-connect", Integer.MAX_VALUE);

  private final IbverbsDevice device;
  private final IbverbsConnection connection;
  private final QueuePair queuePair;
  private final boolean iwarp;
  private CmParameters offer;
  private byte[] peerData = new byte[0];
  private Step step = Step.IDLE;
  private boolean answered;
  private @Nullable CmId id;
  private @Nullable LocalPort localPort;

  public Handshake(IbverbsDevice device, IbverbsConnection connection, QueuePair queuePair) {
    this.device = device;
    this.connection = connection;
    this.queuePair = queuePair;
    iwarp = device.card().isIwarp();
    int reads =
        (int) Math.min(connection.options().readsInFlight(), device.limit(Limit.READS_IN_FLIGHT));
    offer = new CmParameters(connection.options().privateData(), reads, reads);
  }

  public void connect(InetSocketAddress peer) {
    if (Cards.isLoopback(peer.getAddress()) || peer.getAddress().isAnyLocalAddress()) {
      throw device.noLoopback(peer);
    }
    CmId made = device.manager().newId(RDMA_PS_TCP, connection::onManagerEvent);
    id = made;
    step = Step.RESOLVING;
    connection.options().localAddress().ifPresent(local -> device.bind(made, local));
    check(made.setTrafficClass(connection.options().trafficClass()));
    try (Scratch scratch = new Scratch()) {
      check(Call.RDMA_RESOLVE_ADDR.attempt(made.address(), 0, scratch.copyOf(peer), timeoutMs()));
    }
  }

  /** Returns the address that a peer needs to connect with no manager. */
  public QueuePairAddress ownAddress() {
    return localPort().address();
  }

  /** Connects with no manager. Nothing is sent. */
  public void connect(QueuePairAddress peer) {
    int errno = queuePair.states().makeReady(localPort(), peer, offer);
    if (errno != 0) {
      throw CmFailures.noPath(device.name(), peer, errno);
    }
    step = Step.DIRECT;
  }

  public void accept(IbverbsRequest request) {
    id = request.handOver(connection::onManagerEvent);
    peerData = request.privateData();
    offer = offer.within(request.peer());
    step = Step.ACCEPTED;
    if (queuePair.states().makeReady(id(), offer) != 0 || call(Call.RDMA_ACCEPT, id()) != 0) {
      throw CmFailures.abandoned(request.remoteAddress());
    }
  }

  /** Takes the next step, and returns the outcome if it was the last. A failure throws. */
  public Optional<Outcome> advance(CmEvent event) {
    switch (event.type()) {
      case RDMA_CM_EVENT_ADDR_RESOLVED -> resolveRoute(event);
      case RDMA_CM_EVENT_ROUTE_RESOLVED -> request();
      case RDMA_CM_EVENT_CONNECT_RESPONSE -> {
        check(queuePair.states().makeReady(id(), offer.within(event.peer())));
        check(Call.RDMA_ESTABLISH.attempt(id().address()));
        return establish(event);
      }
      case RDMA_CM_EVENT_ESTABLISHED -> {
        return establish(event);
      }
      case RDMA_CM_EVENT_DISCONNECTED -> {
        // A peer that is quick to finish can overtake its own confirmation.
        return step == Step.ACCEPTED ? establish(event) : Optional.empty();
      }
      case RDMA_CM_EVENT_ADDR_ERROR,
          RDMA_CM_EVENT_ROUTE_ERROR,
          RDMA_CM_EVENT_CONNECT_ERROR,
          RDMA_CM_EVENT_UNREACHABLE,
          RDMA_CM_EVENT_REJECTED -> {
        answered = true;
        throw step == Step.ACCEPTED || step == Step.ESTABLISHED
            ? CmFailures.abandoned(connection.remoteAddress())
            : CmFailures.ofEvent(device.name(), connection.remoteAddress(), event);
      }
      default -> {}
    }
    return Optional.empty();
  }

  /** Says that data has arrived, which stands in for a confirmation that was lost. */
  public void confirm() {
    if (step == Step.ACCEPTED) {
      Call.RDMA_NOTIFY.attempt(id().address(), IBV_EVENT_COMM_EST);
    }
  }

  /** Returns whether the peer can have reached the queue pair. */
  public boolean isJoined() {
    return step == Step.ACCEPTED || step == Step.ESTABLISHED || step == Step.DIRECT;
  }

  public void disconnect() {
    // Before that, freeing the id tells the peer.
    if (step == Step.ESTABLISHED) {
      Call.RDMA_DISCONNECT.attempt(id().address());
    }
  }

  /** Frees the id. If that must wait, the queue pair stays until it is done. */
  public void close() {
    CmId closing = id;
    id = null;
    if (closing != null && iwarp && step == Step.REQUESTED && !answered) {
      Handle both = holdBoth(closing);
      closing.close();
      WAITERS.execute(both::close);
    } else if (closing != null) {
      closing.close();
    }
  }

  private LocalPort localPort() {
    if (localPort == null) {
      localPort = LocalPort.choose(device, connection.options(), queuePair.number());
    }
    return localPort;
  }

  private void resolveRoute(CmEvent event) {
    String card = event.card().orElse("");
    if (!card.equals(device.card().name())) {
      throw CmFailures.otherCard(device.name(), connection.remoteAddress(), card);
    }
    check(Call.RDMA_RESOLVE_ROUTE.attempt(id().address(), timeoutMs()));
  }

  private void request() {
    step = Step.REQUESTED;
    CmId requester = id();
    if (!iwarp) {
      check(call(Call.RDMA_CONNECT, requester));
      return;
    }
    Handle both = holdBoth(requester);
    WAITERS.execute(
        () -> {
          int errno;
          try (both) {
            errno = call(Call.RDMA_CONNECT, requester);
          }
          if (errno != 0) {
            connection.end(failure(errno));
          }
        });
  }

  private Optional<Outcome> establish(CmEvent event) {
    if (step == Step.REQUESTED) {
      peerData = event.peer().privateData();
    }
    step = Step.ESTABLISHED;
    return Optional.of(new Outcome(id().localAddress(), peerData));
  }

  private int call(Call call, CmId target) {
    boolean shares = connection.options().sharedReceives().isPresent();
    try (Scratch scratch = new Scratch()) {
      return call.attempt(target.address(), offer.write(scratch, queuePair.number(), shares));
    }
  }

  private Handle holdBoth(CmId held) {
    return Handle.holding(held.handle(), queuePair.handle());
  }

  private void check(int errno) {
    if (errno != 0) {
      throw failure(errno);
    }
  }

  private RdmaException failure(int errno) {
    return CmFailures.ofConnecting(device.name(), connection.remoteAddress(), errno);
  }

  private long timeoutMs() {
    return CmId.milliseconds(connection.options().timeout());
  }

  private CmId id() {
    return Objects.requireNonNull(id);
  }
}
