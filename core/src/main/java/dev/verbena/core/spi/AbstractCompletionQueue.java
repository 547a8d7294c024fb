package dev.verbena.core.spi;

import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.support.Spin;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Dispatching and the three ways of waiting, over a device's {@link #fill} and one-shot alarm. */
public abstract class AbstractCompletionQueue extends Resource implements CompletionQueue {

  private final int capacity;
  private final CapacityClaims claims;
  private final CompletionBatch batch = new CompletionBatch();
  private final Spin spin = new Spin();
  private final ReadyCallback callback = new ReadyCallback();
  private final AtomicBoolean callbackWanted = new AtomicBoolean();
  private volatile @Nullable Thread sleeper;
  private volatile boolean released;

  protected AbstractCompletionQueue(AbstractDevice device, int capacity) {
    super("completion queue", device);
    this.capacity = capacity;
    this.claims = new CapacityClaims(capacity);
  }

  /**
   * Moves waiting completions into the empty batch, and frees their places in the work queues. It
   * leaves the batch empty only if none are waiting. The polling thread calls it, also during and
   * after the close, when it must still yield what closed connections left.
   */
  protected abstract void fill(CompletionBatch batch);

  /**
   * Arranges a call of {@link #ready} for the next completion that a following {@link #fill} does
   * not find. The polling thread calls it, also during and after the close.
   */
  protected abstract void requestNotification(boolean solicitedOnly);

  /** Says that the poller found work after all; the device may forget the request for a call. */
  protected void cancelNotification() {}

  /** Wakes whoever waits. Any thread may call it, holding no lock that polling needs. */
  public final void ready() {
    LockSupport.unpark(sleeper);
    if (callbackWanted.get() && callbackWanted.getAndSet(false)) {
      callback.run();
    }
  }

  @Override
  public final int poll(int max, Consumer<? super Completion> handler) {
    return hasCompletions() ? batch.dispatch(max, handler) : 0;
  }

  @Override
  public final int await(Duration timeout, int max, Consumer<? super Completion> handler)
      throws InterruptedException {
    if (max < 1) {
      throw new IllegalArgumentException("max must be at least 1, not " + max);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return hasCompletions() || spinThenSleep(TimeUnit.NANOSECONDS.convert(timeout))
        ? batch.dispatch(max, handler)
        : 0;
  }

  @Override
  public final void onReady(Runnable callback) {
    this.callback.set(callback);
  }

  @Override
  public final boolean arm() {
    return armCallback(false);
  }

  @Override
  public final boolean armSolicited() {
    return armCallback(true);
  }

  @Override
  public final int capacity() {
    return capacity;
  }

  @Override
  final void afterRelease() {
    released = true;
    ready();
  }

  final CapacityClaims claims() {
    return claims;
  }

  private boolean hasCompletions() {
    if (batch.isEmpty()) {
      batch.clear();
      fill(batch);
    }
    return !batch.isEmpty();
  }

  private boolean armCallback(boolean solicitedOnly) {
    callback.checkSet();
    if (!batch.isEmpty()) {
      return false;
    }
    callbackWanted.set(true);
    requestNotification(solicitedOnly);
    if (!hasCompletions()) {
      return true;
    }
    callbackWanted.set(false);
    cancelNotification();
    return false;
  }

  private boolean spinThenSleep(long timeoutNs) throws InterruptedException {
    long start = System.nanoTime();
    for (int round = 1; spin.again(round, start, Spin.WAKE_UP_NS, timeoutNs); round++) {
      if (hasCompletions()) {
        return true;
      }
    }
    sleeper = Thread.currentThread();
    try {
      return sleep(start, timeoutNs);
    } finally {
      sleeper = null;
      if (!callbackWanted.get()) {
        cancelNotification();
      }
    }
  }

  private boolean sleep(long start, long timeoutNs) throws InterruptedException {
    while (true) {
      boolean last = released;
      long elapsedNs = System.nanoTime() - start;
      if (elapsedNs < timeoutNs) {
        requestNotification(false);
      }
      if (hasCompletions()) {
        return true;
      } else if (last) {
        throw Failures.closed("completion queue");
      } else if (elapsedNs >= timeoutNs) {
        return false;
      }
      LockSupport.parkNanos(this, timeoutNs - elapsedNs);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }
}
