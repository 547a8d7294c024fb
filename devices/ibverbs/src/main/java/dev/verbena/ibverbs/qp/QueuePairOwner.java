package dev.verbena.ibverbs.qp;

import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_QP_FATAL;
import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_QP_LAST_WQE_REACHED;

import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractDatagramEndpoint;
import dev.verbena.core.spi.AbstractQueuePair;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.Failures;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.CallFailures;
import dev.verbena.runtime.Backoff;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Makes a {@link QueuePair} for a connection or a datagram endpoint, and lets any thread end it.
 *
 * <p>Ending takes two steps. The first stops the queue pair and tells the peer. The second, once
 * the card has flushed or has had its time to, frees the queue pair, flushes what is left, and
 * announces the end. This object's monitor guards the stage, and is held for the first three hooks.
 */
public abstract class QueuePairOwner {
  private static final long FLUSH_TIMEOUT_NS = TimeUnit.MILLISECONDS.toNanos(250);

  private enum Stage {
    OPEN,
    ENDING,
    OVER
  }

  private final IbverbsDevice device;
  private final AbstractQueuePair user;
  private final QueuePair queuePair;
  private final AtomicBoolean troubled = new AtomicBoolean();
  private final AtomicReference<@Nullable RdmaException> ownFailure = new AtomicReference<>();
  private Stage stage = Stage.OPEN;
  private @Nullable RdmaException cause;
  private boolean stoppedByCard;
  private long flushDeadlineNs;

  public QueuePairOwner(IbverbsDevice device, AbstractQueuePair user, ConnectionSetup setup) {
    this.device = device;
    this.user = user;
    queuePair = new QueuePair(device, this, setup);
  }

  /** Lets the device's thread at it, once its user is whole. */
  public final void begin() {
    device.events().subscribe(queuePair.handle(), this::onCardEvent);
    device.monitor().add(this);
  }

  /** Returns whether messages can have reached the queue pair. */
  public abstract boolean isReachable();

  /** Tells the peer, if there is one, that the queue pair stops. */
  public void sayGoodbye() {}

  /** Frees what must go before the queue pair. */
  public void beforeDestroying() {}

  /** Tells the program of the end. It may be called again with the same cause. */
  public abstract void announce(@Nullable RdmaException cause);

  /** Returns whether the end has been announced. */
  public abstract boolean hasEnded();

  /** Takes the type of an asynchronous event of the queue pair. */
  public void onCardEvent(int type) {
    if (type == IBV_EVENT_QP_LAST_WQE_REACHED) {
      queuePair.lastSharedReceiveTaken();
      end(null);
    } else if (type == IBV_EVENT_QP_FATAL) {
      end(stoppedUnexplained());
    }
  }

  public final AbstractQueuePair user() {
    return user;
  }

  public final QueuePair queuePair() {
    return queuePair;
  }

  public final boolean carriesDatagrams() {
    return user instanceof AbstractDatagramEndpoint;
  }

  public final boolean isOnInfiniBand() {
    return device.card().isInfiniBand();
  }

  /** Returns whether the ending has yet to begin. Needs the monitor. */
  public final boolean isOpen() {
    return stage == Stage.OPEN;
  }

  /** Ends it now or soon. */
  public final void end(@Nullable RdmaException why) {
    beginEnding(why);
    if (!tryFinish()) {
      device.monitor().finishSoon(this);
    }
  }

  /**
   * Ends it because the card or the peer has. A driver may tell why only after it has told that,
   * but has done so once the queue pair is stopped. For the device's thread.
   */
  public final void endAfterCardEvents() {
    beginEnding(null);
    device.events().takeAsyncEvents();
    end(null);
  }

  /** Ends it, and waits the moment that the card takes to flush. */
  public final void endNow() {
    beginEnding(null);
    Backoff.await(this::tryFinish, Long.MAX_VALUE);
  }

  /** Takes note of a failed or flushed request. The caller may hold any lock. */
  public final void requestFailed(Operation operation, long id, Status status, int vendorError) {
    trouble(
        status == Status.FLUSHED
            ? null
            : Failures.requestFailedOn(user.place(), operation, id, status, vendorError));
  }

  /** Has the device's thread end it. The caller may hold any lock. */
  public final void trouble(@Nullable RdmaException failure) {
    ownFailure.compareAndSet(null, failure);
    if (!troubled.getAndSet(true)) {
      device.loop().schedule(Duration.ZERO, this::endAfterCardEvents);
    }
  }

  /** Takes the second step of the ending if it is due, and returns whether it has been taken. */
  final boolean tryFinish() {
    RdmaException why;
    synchronized (this) {
      if (stage == Stage.ENDING) {
        if (!queuePair.isFlushed() && System.nanoTime() - flushDeadlineNs < 0 && !device.isLost()) {
          return false;
        }
        device.events().unsubscribe(queuePair.handle());
        beforeDestroying();
        queuePair.destroy();
        device.monitor().remove(this);
        cause = explain();
        stage = Stage.OVER;
      }
      why = cause;
    }
    announce(why);
    queuePair.wakePollers();
    return true;
  }

  private synchronized void beginEnding(@Nullable RdmaException why) {
    if (stage != Stage.OVER && cause == null) {
      cause = why;
    }
    if (stage == Stage.OPEN) {
      stage = Stage.ENDING;
      troubled.set(true);
      boolean reachable = isReachable();
      // iWARP's queue pairs fail at every disconnection, so theirs tell nothing.
      stoppedByCard = reachable && !device.card().isIwarp() && queuePair.states().hasFailed();
      flushDeadlineNs = System.nanoTime() + (reachable ? FLUSH_TIMEOUT_NS : 0);
      queuePair.stop(this::sayGoodbye);
    }
  }

  private @Nullable RdmaException explain() {
    RdmaException own = ownFailure.get();
    if (device.isLost()) {
      return CallFailures.cardLost(device.card().name());
    } else if (own != null) {
      return own;
    }
    return cause == null && stoppedByCard ? stoppedUnexplained() : cause;
  }

  private RdmaException stoppedUnexplained() {
    return new RdmaException(
        Reason.REQUEST_FAILED,
        "The card stopped " + user.place() + ", and does not say why",
        "Look for a failed request at the other end, and in the kernel's log. On iWARP, a message"
            + " that finds no receive posted, or too small a one, does this.");
  }
}
