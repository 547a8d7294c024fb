package dev.verbena.iwarp;

import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Poller;
import dev.verbena.runtime.Quietly;
import dev.verbena.runtime.Timer;
import dev.verbena.soft.DeviceSleeper;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sleeps on a selector of its own, which takes two file descriptors. So it opens one only for a
 * queue that keeps waiting, and closes it when that stops.
 */
final class SelectorSleeper implements DeviceSleeper {
  private static final int SLEEPS_BEFORE_OPENING = 4;
  private static final int MOST_SELECTORS = 256;
  private static final long IDLE_NS = 200_000_000;
  private static final AtomicInteger OPEN = new AtomicInteger();

  @SuppressWarnings("UnnecessaryLambda") // Made once, so that a wait allocates nothing.
  private static final Consumer<SelectionKey> IGNORE = _ -> {};

  /** Held from the beginning to the end of a sleep, and to close the selector. */
  private final AtomicBoolean inUse = new AtomicBoolean();

  private final Timer idleCheck = new Timer(EventLoop.shared(), this::closeIfIdle);
  private volatile @Nullable Selector selector;
  private volatile boolean stale;
  private int sleeps;
  private int sleepsAtCheck;
  private int joined;
  private int watched;

  /** A socket's registration. It is guarded by the lock of the socket's connection. */
  static final class Registration {
    private @Nullable SelectorSleeper sleeper;
    private @Nullable SelectionKey key;
    private int events;
    private int sleep;
    private boolean joined;

    /** Returns whether a sleep that is under way misses some of these events. */
    boolean misses(DeviceSleeper on, int wanted) {
      return joined && on == sleeper && (wanted & ~events) != 0;
    }

    /** Says that the sleep is over. */
    void leave() {
      joined = false;
    }

    /** Lets the socket's descriptor go, which a selector holds until its next selection. */
    void cancel() {
      if (key != null && key.isValid() && sleeper != null) {
        key.cancel();
        sleeper.stale = true;
        sleeper.closeIfStale();
      }
      key = null;
    }
  }

  @Override
  public boolean begin() {
    if (!inUse.compareAndSet(false, true)) {
      return false;
    } else if (++sleeps > SLEEPS_BEFORE_OPENING && (selector != null || open())) {
      joined = 0;
      return true;
    }
    inUse.set(false);
    return false;
  }

  boolean join(Registration registration, SocketChannel channel, int events) {
    try {
      SelectionKey key = registration.key;
      if (key == null || key.selector() != selector || !key.isValid()) {
        if (registration.sleeper != this) {
          registration.cancel();
        }
        registration.sleeper = this;
        registration.key = channel.register(selector, events, registration);
        watched++;
      } else if (registration.events != events) {
        key.interestOps(events);
      }
    } catch (ClosedChannelException | CancelledKeyException _) {
      return false;
    }
    registration.events = events;
    registration.sleep = sleeps;
    registration.joined = true;
    joined++;
    return true;
  }

  @Override
  public void sleep(long timeoutNs) {
    Selector own = Objects.requireNonNull(selector);
    if (joined != watched) {
      // A socket that has gone back to the event loop must not wake this thread.
      for (SelectionKey key : own.keys()) {
        if (((Registration) key.attachment()).sleep != sleeps) {
          key.cancel();
        }
      }
      watched = joined;
    }
    try {
      own.select(IGNORE, Math.max(1, Poller.millis(timeoutNs)));
    } catch (IOException _) {
      stale = true;
    }
  }

  @Override
  public void end() {
    inUse.set(false);
    closeIfStale();
  }

  @Override
  public void wakeUp() {
    Selector own = selector;
    if (own != null) {
      own.wakeup();
    }
  }

  private boolean open() {
    try {
      if (OPEN.incrementAndGet() <= MOST_SELECTORS) {
        selector = Selector.open();
        idleCheck.fireWithin(IDLE_NS);
        return true;
      }
    } catch (IOException _) {
      // The event loop wakes this thread instead.
    }
    OPEN.decrementAndGet();
    sleeps = 0;
    return false;
  }

  private void closeIfIdle() {
    if (sleeps == sleepsAtCheck) {
      stale = true;
      closeIfStale();
    }
    sleepsAtCheck = sleeps;
    if (selector != null) {
      idleCheck.fireWithin(IDLE_NS);
    }
  }

  private void closeIfStale() {
    if (stale && inUse.compareAndSet(false, true)) {
      stale = false;
      if (selector != null) {
        Quietly.close(selector);
        selector = null;
        OPEN.decrementAndGet();
      }
      watched = 0;
      inUse.set(false);
    }
  }
}
