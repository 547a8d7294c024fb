package dev.verbena.soft;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Counter;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import dev.verbena.core.spi.AbstractQueuePair;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.core.support.Spin;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A software queue pair's queues, its lock, and who runs its protocol.
 *
 * <p>While an application thread polls, that thread runs the protocol and nothing else is woken.
 * When it arms its queue, or stops polling for a few milliseconds, the progress thread takes over.
 * That thread serves the queue pair while it is busy, and then sleeps until the device says that
 * the peer did something.
 *
 * <p>The hooks are those of {@link SoftConnection}, which says what each must do.
 */
abstract class Driver {
  /** The pause that one receiver-not-ready retry stands for. */
  private static final Duration RETRY_PAUSE = Duration.ofMillis(20);

  // Stages.
  private static final int SETTING_UP = 0;
  private static final int RUNNING = 1;
  private static final int ENDED = 2;
  private static final int RELEASED = 3;

  // Who runs the protocol.
  private static final int NOBODY = 0;
  private static final int BACKGROUND = 1;
  private static final int APPLICATION = 2;

  private final AbstractQueuePair owner;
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

  Driver(AbstractQueuePair owner, ConnectionSetup setup) {
    this.owner = owner;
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

  abstract void gather();

  abstract boolean startAtOnce(SendRequest request);

  abstract void transmit();

  abstract boolean progress();

  abstract boolean watch();

  abstract void unwatch();

  abstract void shutDown(@Nullable RdmaException cause);

  /** Announces the end, once the queues are flushed. */
  abstract void ended(@Nullable RdmaException cause);

  final AbstractQueuePair owner() {
    return owner;
  }

  final void enter() {
    lock.lockAsGuest();
  }

  final void leave() {
    if (runner == APPLICATION && sendFeed == receiveFeed && sendFeed.place == Feed.POLLED) {
      lock.unlock();
    } else {
      announceAndUnlock();
    }
  }

  /** Waits until a thread that holds the lock now has left it. */
  final void awaitHolder() {
    if (lock.seemsHeld()) {
      enter();
      leave();
    }
  }

  final void wake() {
    device.progress().wake(this);
  }

  final SendQueue sends() {
    return sends;
  }

  final Receives receives() {
    return receives;
  }

  final boolean isRunning() {
    return stage == RUNNING;
  }

  final boolean hasEnded() {
    return stage >= ENDED;
  }

  final void run(Runnable announce) {
    if (stage == SETTING_UP) {
      stage = RUNNING;
      domain().drivers().add(this);
      announce.run();
      volunteer();
      if (sends.hasUnstarted()) {
        transmit();
      }
    }
  }

  final void failSend(Status status) {
    SendSlot slot = sends.slot(sends.finished());
    terminate(Failures.requestFailedOn(owner.place(), slot.operation(), slot.id(), status), status);
  }

  final void failReceive(ReceiveSlot current, Status status) {
    receives.fail(current, status);
    terminate(
        Failures.requestFailedOn(owner.place(), Operation.RECEIVE, current.id(), status),
        Status.FLUSHED);
  }

  final @Nullable ReceiveSlot nextReceive() {
    ReceiveSlot slot = receives.current();
    if (starved != (slot == null)) {
      starved = !starved;
      starvedUntilNs = 0;
      owner.counters().add(Counter.RECEIVER_NOT_READY, starved ? 1 : 0);
    }
    return slot;
  }

  final boolean retriesExhausted(int retries) {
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

  final boolean postSend(SendRequest request) {
    lock.lock();
    try {
      return (stage == RUNNING && !sends.isFull() && !sends.hasUnstarted() && startAtOnce(request))
          || enqueue(request);
    } finally {
      leave();
    }
  }

  final boolean postReceive(ReceiveRequest request) {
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

  final void submit() {
    lock.lock();
    try {
      if (stage == RUNNING) {
        transmit();
      }
    } finally {
      leave();
    }
  }

  final void end(@Nullable RdmaException cause) {
    enter();
    try {
      terminate(cause, Status.FLUSHED);
    } finally {
      leave();
    }
  }

  final void release() {
    enter();
    try {
      terminate(null, Status.FLUSHED);
      stage = RELEASED;
      sendFeed.retire();
      receiveFeed.retire();
      domain().drivers().remove(this);
    } finally {
      leave();
    }
  }

  /** A poll: runs the protocol and takes completions. Returns whether to visit the feed again. */
  final boolean visit(Feed feed, CompletionBatch batch, long patienceNs) {
    gather();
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
        return stayIdle(feed, patienceNs);
      }
      feed.idleVisits = 0;
      return true;
    } finally {
      leave();
    }
  }

  /** The last poll before a sleep: takes completions and leaves the rest to the progress thread. */
  final void dismiss(Feed feed, CompletionBatch batch) {
    gather();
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
    gather();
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
          nowNs - lastWorkNs < Spin.WAKE_UP_NS
              && !sends.hasCompletions()
              && !receives.hasCompletions();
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

  final void terminate(@Nullable RdmaException cause, Status oldestSend) {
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

  private SoftDomain domain() {
    return (SoftDomain) owner.domain();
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

  private boolean stayIdle(Feed feed, long patienceNs) {
    if (stage == RUNNING && feed.mayIdle(patienceNs)) {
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
      throw Failures.closed(owner instanceof SoftConnection ? "connection" : "datagram endpoint");
    }
  }
}
