package dev.verbena.ibverbs;

import static dev.verbena.ibverbs.Constants.IBV_EVENT_COMM_EST;
import static dev.verbena.ibverbs.Constants.IBV_EVENT_QP_ACCESS_ERR;
import static dev.verbena.ibverbs.Constants.IBV_EVENT_QP_FATAL;
import static dev.verbena.ibverbs.Constants.IBV_EVENT_QP_LAST_WQE_REACHED;
import static dev.verbena.ibverbs.Constants.IBV_EVENT_QP_REQ_ERR;
import static dev.verbena.ibverbs.Constants.RDMA_CM_EVENT_DISCONNECTED;

import dev.verbena.core.Access;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractConnection;
import dev.verbena.core.spi.AbstractConnectionRequest;
import dev.verbena.core.spi.AbstractRegion;
import dev.verbena.core.spi.AbstractWindow;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.core.spi.SendRequest;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A connection's life: a {@link Handshake} starts its {@link QueuePair}, and any thread ends it.
 *
 * <p>Ending takes two steps. The first stops the queue pair and tells the peer. The second, once
 * the card has flushed or has had its time to, frees the queue pair, flushes what is left, and
 * announces the end.
 */
final class IbverbsConnection extends AbstractConnection {
  private static final long FLUSH_TIMEOUT_NS = TimeUnit.MILLISECONDS.toNanos(250);

  private enum Stage {
    OPEN,
    ENDING,
    OVER
  }

  private final IbverbsDevice device;
  private final QueuePair queuePair;
  private final SendLane sends;
  private final Handshake handshake;
  private final Object lock = new Object();
  private final AtomicBoolean troubled = new AtomicBoolean();
  private final AtomicReference<@Nullable RdmaException> ownFailure = new AtomicReference<>();
  private Stage stage = Stage.OPEN;
  private @Nullable RdmaException cause;
  private boolean stoppedByCard;
  private long flushDeadlineNs;

  IbverbsConnection(IbverbsDevice device, ConnectionSetup setup) {
    super(setup);
    this.device = device;
    queuePair = new QueuePair(device, this, setup);
    sends = queuePair.sends();
    handshake = new Handshake(device, this, queuePair);
    device.events().subscribe(queuePair.handle(), this::onCardEvent);
  }

  @Override
  protected void startConnect(InetSocketAddress address) {
    synchronized (lock) {
      if (stage == Stage.OPEN) {
        handshake.connect(address);
      }
    }
  }

  @Override
  protected void startAccept(AbstractConnectionRequest request) {
    synchronized (lock) {
      if (stage == Stage.OPEN) {
        handshake.accept((IbverbsRequest) request);
      } else {
        ((IbverbsRequest) request).sendRejection(new byte[0]);
      }
    }
  }

  @Override
  protected boolean postSend(SendRequest request) {
    return sends.post(request);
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
  public void submitReceives() {
    queuePair.submitReceives();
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
  protected void end(@Nullable RdmaException why) {
    beginEnding(why);
    if (!tryFinish()) {
      device.watchman().finishSoon(this);
    }
  }

  @Override
  protected void releaseConnection() {
    beginEnding(null);
    Patience.await(this::tryFinish, Long.MAX_VALUE);
  }

  /** Takes note of a failed or flushed request. The caller may hold any gate. */
  void requestFailed(Operation operation, long id, Status status) {
    if (status == Status.FLUSHED) {
      trouble(null);
    } else {
      trouble(Failures.requestFailed(operation, id, peerName(), status));
    }
  }

  /** Has the device's thread end the connection. The caller may hold any gate. */
  void trouble(@Nullable RdmaException failure) {
    ownFailure.compareAndSet(null, failure);
    if (!troubled.getAndSet(true)) {
      device.loop().execute(() -> end(null));
    }
  }

  /** Returns whether the end has been announced. */
  boolean hasEnded() {
    State state = state();
    return state == State.DISCONNECTED || state == State.CLOSED;
  }

  /** As {@link SendLane#inspect}. */
  boolean inspectSends() {
    return sends.inspect();
  }

  void onManagerEvent(CmEvent event) {
    try {
      Optional<Handshake.Outcome> outcome;
      synchronized (lock) {
        outcome = stage == Stage.OPEN ? handshake.advance(event) : Optional.empty();
      }
      if (outcome.isPresent()) {
        sends.start();
        established(outcome.get().local(), outcome.get().privateData());
      }
      if (event.type() == RDMA_CM_EVENT_DISCONNECTED) {
        end(null);
      }
    } catch (RdmaException e) {
      end(e);
    }
  }

  /** Takes the second step of the ending if it is due, and returns whether it has been taken. */
  boolean tryFinish() {
    RdmaException why;
    synchronized (lock) {
      if (stage == Stage.ENDING) {
        if (!queuePair.isFlushed() && System.nanoTime() - flushDeadlineNs < 0 && !device.isLost()) {
          return false;
        }
        device.events().unsubscribe(queuePair.handle());
        handshake.close();
        queuePair.destroy();
        device.watchman().remove(this);
        cause = explain();
        stage = Stage.OVER;
      }
      why = cause;
    }
    ended(why);
    queuePair.wakePollers();
    return true;
  }

  private void beginEnding(@Nullable RdmaException why) {
    synchronized (lock) {
      if (stage != Stage.OVER && cause == null) {
        cause = why;
      }
      if (stage == Stage.OPEN) {
        stage = Stage.ENDING;
        troubled.set(true);
        boolean joined = handshake.isJoined();
        // iWARP's queue pairs fail at every disconnection, so theirs tell nothing.
        stoppedByCard = joined && !device.card().isIwarp() && queuePair.states().hasFailed();
        flushDeadlineNs = System.nanoTime() + (joined ? FLUSH_TIMEOUT_NS : 0);
        queuePair.stop(handshake::disconnect);
      }
    }
  }

  private @Nullable RdmaException explain() {
    RdmaException own = ownFailure.get();
    if (device.isLost()) {
      return CallFailures.cardLost(device.card().name());
    } else if (own != null) {
      return own;
    } else if (cause != null || !stoppedByCard) {
      return cause;
    }
    return new RdmaException(
        Reason.REQUEST_FAILED,
        "A request made by " + peerName() + " failed, and the card does not say why",
        "See the failure at that end.");
  }

  private void onCardEvent(int type) {
    switch (type) {
      case IBV_EVENT_QP_LAST_WQE_REACHED -> {
        queuePair.lastSharedReceiveTaken();
        end(null);
      }
      case IBV_EVENT_QP_ACCESS_ERR -> end(peerFailed(Status.REMOTE_ACCESS_ERROR));
      case IBV_EVENT_QP_REQ_ERR -> end(peerFailed(Status.REMOTE_INVALID_REQUEST));
      case IBV_EVENT_QP_FATAL ->
          end(
              new RdmaException(
                  Reason.SYSTEM_ERROR,
                  "The card stopped the connection with " + peerName(),
                  "Look in the kernel's log. On iWARP, a message that finds no receive posted, or too"
                      + " small a one, does this."));
      case IBV_EVENT_COMM_EST -> {
        synchronized (lock) {
          if (stage == Stage.OPEN) {
            handshake.confirm();
          }
        }
      }
      default -> {}
    }
  }

  private @Nullable RdmaException peerFailed(Status status) {
    return state() == State.NEW ? null : Failures.peerRequestFailed(remoteAddress(), status);
  }
}
