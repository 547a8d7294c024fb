package dev.verbena.core.spi;

import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.runtime.PolledWait;
import dev.verbena.runtime.Poller;
import dev.verbena.runtime.SpinPolicy;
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
  private final SpinPolicy spin = new SpinPolicy();
  private final ReadyCallback callback = new ReadyCallback();
  private final AtomicBoolean callbackWanted = new AtomicBoolean();
  private volatile @Nullable Thread parked;
  private volatile boolean woken;
  private volatile boolean released;

  // The polling thread's own.
  private boolean progressed;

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

  /**
   * Blocks the polling thread where the peer wakes it directly, unless {@link #isWoken}. It may
   * return early. Returns false if the device cannot, and the thread must park until {@link
   * #ready}.
   */
  protected boolean sleepOnDevice(long timeoutNs) {
    return false;
  }

  /** Ends a {@link #sleepOnDevice}, if one is under way. Any thread may call it. */
  protected void wakeFromDevice() {}

  /**
   * Returns a wait that is over when there may be completions or {@link #isWoken}, if another
   * thread can tell that now with no system call. The polling thread calls it.
   */
  protected @Nullable PolledWait polledWait() {
    return null;
  }

  /** Returns whether each poll of each connection is a system call. */
  public boolean pollsBySystemCall() {
    return false;
  }

  protected final boolean isWoken() {
    return woken;
  }

  /** Says that a {@link #fill} did work that left no completion, so more is likely. */
  public final void noteProgress() {
    progressed = true;
  }

  /** Polls without dispatching, as one step of a spin. Returns whether there are completions. */
  public final boolean spinOnce(SpinPolicy policy) {
    if (hasCompletions()) {
      return policy.paid();
    } else if (progressed) {
      progressed = false;
      policy.extend();
    }
    return false;
  }

  /**
   * Follows a poll that found nothing. Blocks until there may be completions, the time is up, an
   * interrupt, which stays set, or a {@link #wakeUp}.
   */
  public final void sleep(long timeoutNs) {
    if (batch.isEmpty()) {
      if (callbackWanted.get()) {
        park(timeoutNs);
      } else if (Thread.currentThread().isVirtual()) {
        sleepAsVirtual(timeoutNs);
      } else if (!sleepOnDevice(timeoutNs)) {
        park(timeoutNs);
      }
    }
    progressed = false;
    if (woken) {
      woken = false;
    }
  }

  /** Ends the current or the next {@link #sleep}. Any thread may call it. */
  public final void wakeUp() {
    if (!woken) {
      woken = true;
      LockSupport.unpark(parked);
      wakeFromDevice();
    }
  }

  /** Undoes {@link #arm}. */
  public final void disarm() {
    callbackWanted.set(false);
    cancelNotification();
  }

  /** Wakes whoever waits. Any thread may call it, holding no lock that polling needs. */
  public final void ready() {
    wakeUp();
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

  /** Polls without dispatching. */
  public final boolean hasCompletions() {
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
    disarm();
    return false;
  }

  private boolean spinThenSleep(long timeoutNs) throws InterruptedException {
    long startNs = System.nanoTime();
    for (long leftNs = timeoutNs; ; leftNs = timeoutNs - (System.nanoTime() - startNs)) {
      if (released && !hasCompletions()) {
        throw Failures.closed("completion queue");
      } else if (leftNs <= 0) {
        return !batch.isEmpty();
      }
      for (spin.begin(leftNs, pollsBySystemCall()); spin.again(); ) {
        if (spinOnce(spin)) {
          return true;
        }
      }
      if (!released) {
        sleep(timeoutNs - (System.nanoTime() - startNs));
      }
      if (Thread.interrupted()) {
        throw new InterruptedException();
      } else if (hasCompletions()) {
        return true;
      }
    }
  }

  private void sleepAsVirtual(long timeoutNs) {
    PolledWait peek = polledWait();
    long startNs = System.nanoTime();
    if (peek == null || !peek.await(timeoutNs, true)) {
      park(timeoutNs == Poller.FOREVER ? timeoutNs : timeoutNs - (System.nanoTime() - startNs));
    }
  }

  private void park(long timeoutNs) {
    parked = Thread.currentThread();
    try {
      requestNotification(false);
      if (!hasCompletions() && !woken) {
        if (timeoutNs == Poller.FOREVER) {
          LockSupport.park(this);
        } else {
          LockSupport.parkNanos(this, timeoutNs);
        }
      }
    } finally {
      parked = null;
      if (!callbackWanted.get()) {
        cancelNotification();
      }
    }
  }
}
