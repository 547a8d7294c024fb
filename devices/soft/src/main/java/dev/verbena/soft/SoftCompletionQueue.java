package dev.verbena.soft;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.AbstractCompletionQueue;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.runtime.PolledWait;
import dev.verbena.runtime.SpinPolicy;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A completion queue that stores nothing: completions stay in their work queues, and a poll visits
 * the connections that are active, running their protocol on the caller's thread. Idle connections
 * drop out, so a poll costs the same beside a thousand of them.
 */
final class SoftCompletionQueue extends AbstractCompletionQueue {
  private static final int UNARMED = 0;
  private static final int SOLICITED = 1;
  private static final int ANY = 2;

  // How long a connection with nothing to do stays. One that has dropped out pays a wake-up for its
  // next message, so a few are kept much longer than a crowd. It is a time, as a visit may cost a
  // system call.
  private static final int CROWD = 16;
  private static final long PATIENCE_NS = 10_000_000;

  /** After so long asleep on the device a thread parks instead, which holds no resources. */
  private static final long LONGEST_SLEEP_NS = 1_000_000_000;

  private final SoftDevice device;
  private final boolean pollsBySystemCall;
  private final AtomicInteger alarm = new AtomicInteger(UNARMED);
  private final Queue<Feed> queued = new ArrayDeque<>(2);
  private volatile boolean anyQueued;
  private volatile @Nullable DeviceSleeper sleeping;

  // The polling thread's own.
  private Feed[] active = new Feed[4];
  private int activeCount;
  private boolean quiet;
  private int cursor;
  private @Nullable DeviceSleeper sleeper;
  private @Nullable Peek peek;

  SoftCompletionQueue(SoftDevice device, int capacity) {
    super(device, capacity);
    this.device = device;
    pollsBySystemCall = device.pollsBySystemCall();
  }

  @Override
  public boolean pollsBySystemCall() {
    return pollsBySystemCall;
  }

  @Override
  protected void fill(CompletionBatch batch) {
    if (anyQueued) {
      adoptQueued();
    }
    if (alarm.get() != UNARMED || (pollsBySystemCall && SpinPolicy.isAmongVirtualThreads())) {
      dismissAll(batch);
    } else if (activeCount == 1) {
      if (!active[0].driver.visit(active[0], batch, Feed.FOR_EVER)) {
        remove(0);
      }
    } else {
      visitInTurn(batch);
    }
  }

  @Override
  protected void requestNotification(boolean solicitedOnly) {
    alarm.set(solicitedOnly ? SOLICITED : ANY);
  }

  @Override
  protected void cancelNotification() {
    alarm.set(UNARMED);
  }

  @Override
  protected boolean sleepOnDevice(long timeoutNs) {
    if (activeCount == 0 || quiet) {
      quiet = false;
      return false;
    }
    if (sleeper == null) {
      sleeper = device.newSleeper();
    }
    DeviceSleeper on = sleeper;
    if (on == null || !on.begin()) {
      return false;
    }
    // Connections that have dropped out are served by the event loop, which raises the alarm.
    alarm.set(ANY);
    sleeping = on;
    try {
      if (joinAll(on) && !anyQueued && !isWoken()) {
        long startNs = System.nanoTime();
        on.sleep(Math.min(timeoutNs, LONGEST_SLEEP_NS));
        quiet = System.nanoTime() - startNs >= LONGEST_SLEEP_NS;
      }
    } finally {
      sleeping = null;
      alarm.set(UNARMED);
      for (int i = 0; i < activeCount; i++) {
        active[i].driver.endSleep(active[i]);
      }
      on.end();
    }
    return true;
  }

  @Override
  protected @Nullable PolledWait polledWait() {
    if (activeCount != 1 || !active[0].driver.canPeek()) {
      return null;
    } else if (peek == null) {
      peek = new Peek(active[0]);
    }
    peek.feed = active[0];
    return peek;
  }

  @Override
  protected void wakeFromDevice() {
    DeviceSleeper on = sleeping;
    if (on != null) {
      on.wakeUp();
    }
  }

  @Override
  protected void release() {}

  /** Returns whether the caller must call {@link #ready}, and if so disarms the queue. */
  boolean takeAlarm(boolean urgent) {
    int armed = alarm.get();
    return (armed == ANY || (armed == SOLICITED && urgent)) && alarm.getAndSet(UNARMED) != UNARMED;
  }

  synchronized void enqueue(Feed feed) {
    queued.add(feed);
    anyQueued = true;
  }

  synchronized boolean dequeue(Feed feed) {
    return queued.remove(feed);
  }

  /** Bounds what closed connections can leave behind. Open ones are fewer than the capacity. */
  synchronized void checkNotNeglected() {
    if (queued.size() > 2 * capacity()) {
      throw new RdmaException(
          Reason.LIMIT_EXCEEDED,
          "The completion queue is full of what closed connections left",
          "Poll it before adding a connection.");
    }
  }

  /** Starts where the last poll stopped, so that one busy connection cannot starve the others. */
  private void visitInTurn(CompletionBatch batch) {
    long patienceNs = activeCount > CROWD ? 0 : PATIENCE_NS;
    int index = cursor;
    for (int left = activeCount; left > 0 && batch.room() > 0; left--) {
      // Going down, a removal moves no feed that is next in turn.
      index = index > 0 && index <= activeCount ? index - 1 : activeCount - 1;
      Feed feed = active[index];
      if (!feed.driver.visit(feed, batch, patienceNs)) {
        remove(index);
      }
    }
    cursor = index;
  }

  /** Returns false if a connection has work. */
  private boolean joinAll(DeviceSleeper on) {
    for (int i = activeCount - 1; i >= 0; i--) {
      Feed feed = active[i];
      if (!feed.driver.beginSleep(feed, on)) {
        return false;
      } else if (!feed.driver.isSleptOn(feed)) {
        remove(i);
      }
    }
    return true;
  }

  /** Before a park, hands every connection back to the event loop. */
  private void dismissAll(CompletionBatch batch) {
    while (activeCount > 0) {
      Feed feed = active[activeCount - 1];
      remove(activeCount - 1);
      feed.driver.dismiss(feed, batch);
    }
  }

  private synchronized void adoptQueued() {
    anyQueued = false;
    for (Feed feed; (feed = queued.poll()) != null; ) {
      if (activeCount == active.length) {
        active = Arrays.copyOf(active, 2 * activeCount);
      }
      active[activeCount++] = feed;
    }
  }

  @SuppressWarnings("NullAway") // Cells from activeCount on are never read.
  private void remove(int index) {
    activeCount--;
    System.arraycopy(active, index + 1, active, index, activeCount - index);
    active[activeCount] = null;
  }

  private final class Peek extends PolledWait {
    volatile Feed feed;

    Peek(Feed feed) {
      this.feed = feed;
    }

    @Override
    protected boolean isOver() {
      Feed polled = feed;
      return isWoken() || anyQueued || polled.driver.needsVisit(polled);
    }
  }
}
