package dev.verbena.soft;

import dev.verbena.core.Access;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Counter;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractConnection;
import dev.verbena.core.spi.AbstractRegion;
import dev.verbena.core.spi.AbstractWindow;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.core.spi.SendRequest;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A software device's connection: its queues, its lock, and who runs its protocol.
 *
 * <p>While an application thread polls, that thread runs the protocol and nothing else is woken.
 * When it arms its queue, or stops polling for a few milliseconds, the progress thread takes over.
 * That thread serves the connection while it is busy, and then sleeps until the device says that
 * the peer did something.
 *
 * <p>A subclass supplies the way to the peer. Its hooks run under the lock, and so must every other
 * use of its state: between {@link #enter} and {@link #leave}. Nothing under the lock may block.
 */
public abstract class SoftConnection extends AbstractConnection {
  /** The pause that one receiver-not-ready retry stands for. */
  private static final Duration RETRY_PAUSE = Duration.ofMillis(20);

  /** How long the progress thread spins for more one-sided work; about the cost of a wake-up. */
  private static final long LINGER_NS = Runtime.getRuntime().availableProcessors() > 1 ? 50_000 : 0;

  // Stages.
  private static final int SETTING_UP = 0;
  private static final int RUNNING = 1;
  private static final int ENDED = 2;
  private static final int RELEASED = 3;

  // Who runs the protocol.
  private static final int NOBODY = 0;
  private static final int BACKGROUND = 1;
  private static final int APPLICATION = 2;

  private final SoftDevice device;
  private final BiasedLock lock;
  private final SendQueue sends;
  private final Receives receives;
  private final Feed sendFeed;
  private final Feed receiveFeed;
  private final AtomicInteger visits = new AtomicInteger();

  // Guarded by the lock.
  private int stage = SETTING_UP;
  private int runner = NOBODY;
  private long lastWorkNs;
  private boolean starved;
  private long starvedUntilNs;

  // The progress thread's bookkeeping.
  boolean isWoken;
  boolean isSupervised;
  boolean isBusy;
  private int visitsAtTick;

  @SuppressWarnings("this-escape") // The feeds only keep the reference.
  protected SoftConnection(ConnectionSetup setup) {
    super(setup);
    device = (SoftDevice) setup.device();
    lock = device.newLock();
    ConnectionOptions options = setup.options();
    sends = new SendQueue(options.sendDepth(), options.maxPieces(), options.maxInline());
    receives =
        setup.sharedReceives() instanceof SoftSharedReceiveQueue shared
            ? new SharedReceives(shared, this)
            : new OwnReceives(options.receiveDepth(), options.maxPieces());
    boolean together = setup.sendCompletions() == setup.receiveCompletions();
    sendFeed = new Feed(this, setup.sendCompletions(), sends, together ? receives : null);
    receiveFeed = together ? sendFeed : new Feed(this, setup.receiveCompletions(), null, receives);
  }

  /**
   * Tries a shortcut for a request that nothing is queued ahead of. On success it records the
   * request with {@link SendQueue#addStarted} or {@link SendQueue#addFinished}.
   */
  protected boolean startAtOnce(SendRequest request) {
    return false;
  }

  /** Starts queued requests, as far as that is possible now, and ends any batch. */
  protected abstract void transmit();

  /** Does a bounded amount of the work that can be done now, and returns whether there was any. */
  protected abstract boolean progress();

  /**
   * Arranges a call of {@link #wake} for when there is something to do. Returns false if there is
   * already. It is called again after each post while nobody polls, so repeats must be cheap.
   */
  protected abstract boolean watch();

  /** Says that a thread now calls {@link #progress} in a loop, so wake-ups would be wasted. */
  protected abstract void unwatch();

  /**
   * Tells the peer and frees the way to it, in any stage. Called once, before the queues are
   * flushed; afterwards nothing may touch a request's memory.
   */
  protected abstract void shutDown(@Nullable RdmaException cause);

  /** Takes the lock, for anything but posting and polling. */
  protected final void enter() {
    lock.lockAsGuest();
  }

  /** Gives up the lock, and then wakes whoever waits for what was completed under it. */
  protected final void leave() {
    if (runner == APPLICATION && sendFeed == receiveFeed && sendFeed.place == Feed.POLLED) {
      lock.unlock();
    } else {
      announceAndUnlock();
    }
  }

  /** Has the protocol run soon, unless a poller is running it. Any thread, with or without lock. */
  public final void wake() {
    device.progress().wake(this);
  }

  public final SendQueue sends() {
    return sends;
  }

  public final Receives receives() {
    return receives;
  }

  public final KeyTable keys() {
    return device.keys();
  }

  /** Under the lock: returns whether the connection is established and has not ended. */
  public final boolean isRunning() {
    return stage == RUNNING;
  }

  /** Under the lock: returns whether the connection has ended. */
  public final boolean hasEnded() {
    return stage >= ENDED;
  }

  /** Under the lock: announces the connection and starts its protocol. */
  protected final void run(InetSocketAddress local, byte[] privateData) {
    if (stage == SETTING_UP) {
      stage = RUNNING;
      established(local, privateData);
      volunteer();
      if (sends.hasUnstarted()) {
        transmit();
      }
    }
  }

  /** Under the lock: ends the connection and flushes its queues. Only the first call counts. */
  public final void terminate(@Nullable RdmaException cause) {
    terminate(cause, Status.FLUSHED);
  }

  /** Under the lock: fails the oldest unfinished request of the send queue, and ends. */
  public final void failSend(Status status) {
    SendSlot slot = sends.slot(sends.finished());
    terminate(Failures.requestFailed(slot.operation(), slot.id(), peerName(), status), status);
  }

  /** Under the lock: fails the current receive, and ends. */
  public final void failReceive(ReceiveSlot current, Status status) {
    receives.fail(current, status);
    terminate(Failures.requestFailed(Operation.RECEIVE, current.id(), peerName(), status));
  }

  /**
   * Under the lock: returns the receive for the arriving message. If there is none, the protocol
   * will run again when one is posted.
   */
  public final @Nullable ReceiveSlot nextReceive() {
    ReceiveSlot slot = receives.current();
    if (starved != (slot == null)) {
      starved = !starved;
      starvedUntilNs = 0;
      counters().add(Counter.RECEIVER_NOT_READY, starved ? 1 : 0);
    }
    return slot;
  }

  /**
   * Under the lock, after {@link #nextReceive} gave null: returns whether the message has waited as
   * long as its sender's retry count allows. If not, the protocol will run again when it has.
   */
  public final boolean retriesExhausted(int retries) {
    if (retries == ConnectionOptions.RETRY_FOREVER) {
      return false;
    }
    if (starvedUntilNs == 0 && retries > 0) {
      Duration patience = RETRY_PAUSE.multipliedBy(retries);
      starvedUntilNs = System.nanoTime() + patience.toNanos();
      device.progress().schedule(patience, this::wake);
    }
    return retries == 0 || System.nanoTime() - starvedUntilNs >= 0;
  }

  @Override
  protected final boolean postSend(SendRequest request) {
    lock.lock();
    try {
      return (stage == RUNNING && !sends.isFull() && !sends.hasUnstarted() && startAtOnce(request))
          || enqueue(request);
    } finally {
      leave();
    }
  }

  @Override
  protected final boolean postReceive(ReceiveRequest request) {
    lock.lock();
    try {
      checkNotReleased();
      boolean posted = ((OwnReceives) receives).add(request);
      if (stage == ENDED) {
        receives.flush();
      } else if (starved && runner == NOBODY) {
        wake();
      }
      return posted;
    } finally {
      leave();
    }
  }

  @Override
  public final void submit() {
    lock.lock();
    try {
      if (stage == RUNNING) {
        transmit();
      }
    } finally {
      leave();
    }
  }

  @Override
  public final void submitReceives() {}

  @Override
  protected final AbstractWindow createWindow(
      AbstractRegion region, long offset, long length, Set<Access> access) {
    return new SoftWindow(this, (SoftRegion) region, offset, length, access);
  }

  @Override
  protected final void end(@Nullable RdmaException cause) {
    enter();
    try {
      terminate(cause);
    } finally {
      leave();
    }
  }

  @Override
  protected final void releaseConnection() {
    enter();
    try {
      terminate(null);
      stage = RELEASED;
      sendFeed.retire();
      receiveFeed.retire();
    } finally {
      leave();
    }
  }

  /** A poll: runs the protocol and takes completions. Returns whether to visit the feed again. */
  final boolean visit(Feed feed, CompletionBatch batch, int patience) {
    visits.setOpaque(visits.getPlain() + 1);
    lock.lock();
    try {
      if (runner != APPLICATION || feed.place != Feed.POLLED) {
        attend(feed);
      }
      boolean worked = stage == RUNNING && progress();
      if (feed.hasCompletions()) {
        feed.harvest(batch);
      } else if (!worked) {
        return stayIdle(feed, patience);
      }
      feed.idleVisits = 0;
      return true;
    } finally {
      leave();
    }
  }

  /** The last poll before a sleep: takes completions and leaves the rest to the progress thread. */
  final void dismiss(Feed feed, CompletionBatch batch) {
    lock.lock();
    try {
      if (stage == RUNNING && runner == APPLICATION) {
        progress();
      }
      feed.harvest(batch);
      dropOut(feed);
    } finally {
      leave();
    }
  }

  /** The progress thread's turn. Returns whether it should come back without waiting. */
  final boolean serve(long nowNs) {
    enter();
    try {
      if (stage != RUNNING || runner == APPLICATION) {
        return false;
      }
      if (runner == NOBODY) {
        runner = BACKGROUND;
        unwatch();
      }
      boolean worked = progress();
      if (worked) {
        lastWorkNs = nowNs;
        volunteer();
      }
      // A thread that is woken for a completion needs this core more than a spin does.
      boolean linger =
          nowNs - lastWorkNs < LINGER_NS && !sends.hasCompletions() && !receives.hasCompletions();
      if (!worked && !linger) {
        runner = NOBODY;
      }
      return worked || linger;
    } finally {
      leave();
    }
  }

  final boolean wasPolledSinceLastTick() {
    int before = visitsAtTick;
    visitsAtTick = visits.getOpaque();
    return visitsAtTick != before || lock.seemsHeld();
  }

  final void takeOver() {
    enter();
    try {
      if (runner == APPLICATION) {
        runner = BACKGROUND;
        wake();
      }
    } finally {
      leave();
    }
  }

  private boolean enqueue(SendRequest request) {
    checkNotReleased();
    if (stage == RUNNING && sends.isFull()) {
      transmit();
    }
    if (sends.isFull()) {
      return false;
    }
    sends.add(request);
    if (stage == ENDED) {
      sends.fail(Status.FLUSHED);
    } else if (stage == RUNNING && !request.has(SendRequest.BATCHED)) {
      transmit();
    }
    return true;
  }

  private void terminate(@Nullable RdmaException cause, Status oldestSend) {
    if (stage >= ENDED) {
      return;
    }
    stage = ENDED;
    if (oldestSend != Status.FLUSHED) {
      sends.fail(oldestSend);
    }
    try {
      shutDown(cause);
    } finally {
      sends.fail(Status.FLUSHED);
      receives.flush();
      volunteer();
      ended(cause);
    }
  }

  private void attend(Feed feed) {
    feed.place = Feed.POLLED;
    if (stage == RUNNING && runner != APPLICATION) {
      if (runner == NOBODY) {
        unwatch();
      }
      runner = APPLICATION;
      device.progress().supervise(this);
    }
  }

  private boolean stayIdle(Feed feed, int patience) {
    if (stage == RUNNING && (patience == Integer.MAX_VALUE || ++feed.idleVisits < patience)) {
      return true;
    }
    dropOut(feed);
    return false;
  }

  private void dropOut(Feed feed) {
    feed.place = Feed.AWAY;
    feed.idleVisits = 0;
    if (runner == APPLICATION) {
      runner = NOBODY;
      lock.dropBias();
    }
  }

  private void volunteer() {
    sendFeed.volunteer();
    receiveFeed.volunteer();
  }

  private void announceAndUnlock() {
    boolean wakeSender;
    boolean wakeReceiver;
    try {
      if (stage == RUNNING && runner == NOBODY && !watch()) {
        wake();
      }
      wakeSender = sendFeed.announce();
      wakeReceiver = receiveFeed != sendFeed && receiveFeed.announce();
    } finally {
      lock.unlock();
    }
    if (wakeSender) {
      sendFeed.queue.ready();
    }
    if (wakeReceiver) {
      receiveFeed.queue.ready();
    }
  }

  private void checkNotReleased() {
    if (stage == RELEASED) {
      throw Failures.closed("connection");
    }
  }
}
