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
import dev.verbena.core.spi.SendBurst;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.runtime.Agent;
import dev.verbena.runtime.Lease;
import dev.verbena.runtime.Poller;
import dev.verbena.runtime.SpinPolicy;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A software queue pair's queues, its lock, and who runs its protocol.
 *
 * <p>While an application thread polls, that thread runs the protocol and nothing else is woken.
 * When it sleeps on the device, the peer wakes it. When it arms its queue, or its {@link Lease}
 * expires, the device's event loop takes over.
 *
 * <p>The hooks are those of {@link SoftConnection}, which says what each must do.
 */
abstract class Driver extends Agent {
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
  private static final int SLEEPER = 3;

  private final AbstractQueuePair owner;
  private final SoftDevice device;
  private final BiasedLock lock;
  private final SendQueue sends;
  private final Receives receives;
  private final Feed sendFeed;
  private final Feed receiveFeed;
  private final Lease lease = new PollerLease();
  private volatile @Nullable SoftCompletionQueue sleepingIn;

  // Guarded by the lock.
  private int stage = SETTING_UP;
  private int runner = NOBODY;
  private @Nullable DeviceSleeper sleeper;
  private @Nullable SpinPolicy backgroundSpin;
  private boolean justTakenOver;
  private boolean starved;
  private long starvedUntilNs;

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

  int startAtOnce(SendBurst burst) {
    return 0;
  }

  abstract void transmit();

  abstract boolean progress();

  boolean canPeek() {
    return false;
  }

  boolean peek() {
    return true;
  }

  abstract boolean watch(@Nullable DeviceSleeper sleeper);

  abstract boolean join(DeviceSleeper sleeper);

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
    SoftCompletionQueue queue = sleepingIn;
    if (queue != null) {
      queue.wakeUp();
    } else {
      device.loop().wake(this);
    }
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
      device.loop().schedule(patience, this::wake);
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
      receivesAdded();
      return posted;
    } finally {
      leave();
    }
  }

  final int postSends(SendBurst burst) {
    lock.lock();
    try {
      checkNotReleased();
      if (stage == RUNNING && sends.room() < burst.count()) {
        transmit();
      }
      int count = burst.fit(sends.room());
      int started =
          count != 0 && stage == RUNNING && !sends.hasUnstarted() ? startAtOnce(burst) : 0;
      if (started < count) {
        enqueue(burst, started);
      }
      return count;
    } finally {
      leave();
    }
  }

  final int postReceives(ReceiveRequest request, int count, long stride) {
    lock.lock();
    try {
      checkNotReleased();
      int posted = ((OwnReceives) receives).add(request, count, stride);
      receivesAdded();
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
    lease.renew();
    lock.lock();
    try {
      if (runner != APPLICATION || feed.place != Feed.POLLED) {
        attend(feed);
      }
      boolean worked = stage == RUNNING && progress();
      if (feed.hasCompletions()) {
        feed.harvest(batch);
      } else if (worked) {
        feed.queue.noteProgress();
      } else {
        return stayIdle(feed, patienceNs);
      }
      feed.idleVisits = 0;
      return true;
    } finally {
      leave();
    }
  }

  /** Looks, for a poller that is waiting, whether a visit would find anything to do. */
  final boolean needsVisit(Feed feed) {
    lease.renew();
    enter();
    try {
      return stage != RUNNING
          || runner != APPLICATION
          || feed.hasCompletions()
          || (starved && receives.current() != null)
          || peek();
    } finally {
      leave();
    }
  }

  /** The last poll before a park: takes completions and leaves the rest to the event loop. */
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

  /**
   * Prepares for the feed's poller to sleep. Returns false if there is work. If the peer cannot
   * wake that thread, the feed drops out.
   */
  final boolean beginSleep(Feed feed, DeviceSleeper on) {
    lock.lock();
    try {
      if (feed.hasCompletions() || (starved && stage == RUNNING && progress())) {
        return false;
      } else if (stage == RUNNING && runner == APPLICATION) {
        if (!watch(on)) {
          unwatch();
          return false;
        } else if (join(on)) {
          sleeper = on;
          runner = SLEEPER;
          sleepingIn = feed.queue;
          return true;
        }
      }
      dropOut(feed);
      return true;
    } finally {
      if (isSleptOn(feed)) {
        lock.unlock();
      } else {
        leave();
      }
    }
  }

  final boolean isSleptOn(Feed feed) {
    return sleepingIn == feed.queue;
  }

  /** Follows {@link #beginSleep}, whatever that returned. */
  final void endSleep(Feed feed) {
    if (isSleptOn(feed)) {
      lock.lock();
      try {
        sleepingIn = null;
        runner = APPLICATION;
        if (stage == RUNNING) {
          unwatch();
          lease.acquire();
        }
      } finally {
        leave();
      }
    }
  }

  @Override
  protected final boolean doWork() {
    gather();
    enter();
    try {
      if (stage != RUNNING || runner == APPLICATION) {
        return false;
      } else if (runner == SLEEPER) {
        wake();
        return false;
      } else if (runner == NOBODY) {
        runner = BACKGROUND;
        unwatch();
      }
      boolean again = serve();
      if (!again) {
        runner = NOBODY;
      }
      return again;
    } finally {
      leave();
    }
  }

  /** The event loop's turn. One-sided requests come in runs, so it spins for the next. */
  private boolean serve() {
    boolean worked = progress();
    if (worked) {
      volunteer();
      if (justTakenOver) {
        lease.shorten();
      }
    }
    justTakenOver = false;
    SpinPolicy spin = backgroundSpin;
    if (sends.hasCompletions() || receives.hasCompletions()) {
      // The thread that is woken for a completion needs this core more than a spin does.
      if (spin != null) {
        spin.stop();
      }
      return worked;
    } else if (!worked) {
      return spin != null && spin.again();
    }
    spin = backgroundSpin = spin == null ? new SpinPolicy() : spin;
    if (spin.stop()) {
      spin.paid();
    }
    spin.begin(Poller.FOREVER, device.pollsBySystemCall());
    return true;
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

  private void enqueue(SendBurst burst, int from) {
    try {
      for (int i = from; i < burst.count(); i++) {
        sends.add(burst.select(i));
      }
    } finally {
      // Inline data can throw part of the way, and those before it are posted.
      if (stage == ENDED) {
        sends.fail(Status.FLUSHED);
      } else if (stage == RUNNING && !burst.isBatched()) {
        transmit();
      }
    }
  }

  private void receivesAdded() {
    if (stage == ENDED) {
      receives.flush();
    } else if (starved && (runner == NOBODY || runner == SLEEPER)) {
      wake();
    }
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
    if (stage == RUNNING && runner < APPLICATION) {
      if (runner == NOBODY) {
        unwatch();
      }
      runner = APPLICATION;
      lease.acquire();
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
      if (runner == SLEEPER
          ? !maySleepOn()
          : runner == NOBODY && stage == RUNNING && !watch(null)) {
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

  /** Returns whether the sleeper has nothing to do, after another thread has had the lock. */
  private boolean maySleepOn() {
    Feed feed = sendFeed.queue == sleepingIn ? sendFeed : receiveFeed;
    return stage == RUNNING && !feed.hasCompletions() && watch(sleeper);
  }

  private void checkNotReleased() {
    if (stage == RELEASED) {
      throw Failures.closed(owner instanceof SoftConnection ? "connection" : "datagram endpoint");
    }
  }

  private final class PollerLease extends Lease {
    @Override
    protected boolean isInUse() {
      return lock.seemsHeld();
    }

    @Override
    protected void expire() {
      // A sleeper takes the lease again when it wakes.
      if (sleepingIn != null) {
        return;
      }
      enter();
      try {
        if (runner == APPLICATION && stage == RUNNING) {
          runner = BACKGROUND;
          justTakenOver = true;
          wake();
        }
      } finally {
        leave();
      }
    }
  }
}
