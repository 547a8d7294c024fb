package dev.verbena.ibverbs;

import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_COMM_EST;
import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_QP_ACCESS_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_QP_REQ_ERR;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_DISCONNECTED;

import dev.verbena.core.Access;
import dev.verbena.core.Gid;
import dev.verbena.core.QueuePairAddress;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractConnection;
import dev.verbena.core.spi.AbstractConnectionRequest;
import dev.verbena.core.spi.AbstractRegion;
import dev.verbena.core.spi.AbstractWindow;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.core.spi.SendBurst;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.ibverbs.cm.CmEvent;
import dev.verbena.ibverbs.cm.Handshake;
import dev.verbena.ibverbs.cm.IbverbsRequest;
import dev.verbena.ibverbs.memory.IbverbsRegion;
import dev.verbena.ibverbs.qp.QueuePair;
import dev.verbena.ibverbs.qp.QueuePairOwner;
import dev.verbena.ibverbs.queue.SendQueue;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A connection: a {@link Handshake} starts its queue pair, and its {@link QueuePairOwner} ends it.
 */
public final class IbverbsConnection extends AbstractConnection {
  private final Owner life;
  private final QueuePair queuePair;
  private final SendQueue sends;
  private final Handshake handshake;
  private final boolean iwarp;

  IbverbsConnection(IbverbsDevice device, ConnectionSetup setup) {
    super(setup);
    iwarp = device.card().isIwarp();
    life = new Owner(device, setup);
    queuePair = life.queuePair();
    sends = queuePair.sends();
    handshake = new Handshake(device, this, queuePair);
    life.begin();
  }

  @Override
  protected void startConnect(InetSocketAddress address) {
    synchronized (life) {
      if (life.isOpen()) {
        handshake.connect(address);
      }
    }
  }

  @Override
  protected QueuePairAddress ownAddress() {
    if (iwarp) {
      throw needsManager();
    }
    synchronized (life) {
      return handshake.ownAddress();
    }
  }

  @Override
  protected void connectTo(QueuePairAddress peer) {
    Gid own;
    synchronized (life) {
      if (!life.isOpen()) {
        throw Failures.closed("connection");
      }
      handshake.connect(peer);
      own = handshake.ownAddress().gid();
    }
    sends.start();
    established(new InetSocketAddress(own.address(), 0), new byte[0]);
  }

  @Override
  protected void startAccept(AbstractConnectionRequest request) {
    synchronized (life) {
      if (life.isOpen()) {
        handshake.accept((IbverbsRequest) request);
      } else {
        ((IbverbsRequest) request).sendRejection(new byte[0]);
      }
    }
  }

  @Override
  protected boolean postSend(SendRequest request) {
    return sends.post(request, null);
  }

  @Override
  protected int postSends(SendBurst burst) {
    return sends.post(burst);
  }

  @Override
  public void submit() {
    sends.submit();
  }

  @Override
  protected boolean postReceive(ReceiveRequest request) {
    return queuePair.postReceive(request);
  }

  @Override
  protected int postReceives(ReceiveRequest request, int count, long stride) {
    return queuePair.postReceives(request, count, stride);
  }

  @Override
  public void submitReceives() {
    queuePair.submitReceives();
  }

  @Override
  protected int sendsQueued() {
    return sends.tracker.used();
  }

  @Override
  protected int receivesQueued() {
    return queuePair.receivesQueued();
  }

  @Override
  protected AbstractWindow createWindow(
      AbstractRegion region, long offset, long length, Set<Access> access) {
    if (state() == State.CONNECTING) {
      throw new IllegalStateException(
          "A card binds a window only once the connection is established");
    }
    return queuePair.binder().bind((IbverbsRegion) region, offset, length, access);
  }

  @Override
  public void end(@Nullable RdmaException why) {
    life.end(why);
  }

  @Override
  protected void releaseConnection() {
    life.endNow();
  }

  public void onManagerEvent(CmEvent event) {
    try {
      Optional<Handshake.Outcome> outcome;
      synchronized (life) {
        outcome = life.isOpen() ? handshake.advance(event) : Optional.empty();
      }
      if (outcome.isPresent()) {
        sends.start();
        queuePair.keepAlive();
        established(outcome.get().local(), outcome.get().privateData());
      }
      if (event.type() == RDMA_CM_EVENT_DISCONNECTED) {
        life.endAfterCardEvents();
      }
    } catch (RdmaException e) {
      end(e);
    }
  }

  private final class Owner extends QueuePairOwner {
    Owner(IbverbsDevice device, ConnectionSetup setup) {
      super(device, IbverbsConnection.this, setup);
    }

    @Override
    public boolean isReachable() {
      return handshake.isJoined();
    }

    @Override
    public void sayGoodbye() {
      handshake.disconnect();
    }

    @Override
    public void beforeDestroying() {
      handshake.close();
    }

    @Override
    public void announce(@Nullable RdmaException cause) {
      ended(cause);
    }

    @Override
    public boolean hasEnded() {
      State state = state();
      return state == State.DISCONNECTED || state == State.CLOSED;
    }

    @Override
    public void onCardEvent(int type) {
      switch (type) {
        case IBV_EVENT_QP_ACCESS_ERR -> end(peerFailed(Status.REMOTE_ACCESS_ERROR));
        case IBV_EVENT_QP_REQ_ERR -> end(peerFailed(Status.REMOTE_INVALID_REQUEST));
        case IBV_EVENT_COMM_EST -> confirm();
        default -> super.onCardEvent(type);
      }
    }

    private synchronized void confirm() {
      if (isOpen()) {
        handshake.confirm();
      }
    }

    private @Nullable RdmaException peerFailed(Status status) {
      return state() == State.NEW ? null : Failures.peerRequestFailed(remoteAddress(), status);
    }
  }
}
