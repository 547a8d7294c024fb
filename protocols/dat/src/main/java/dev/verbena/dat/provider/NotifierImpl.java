package dev.verbena.dat.provider;

import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.NotificationObject;
import dev.verbena.runtime.Signal;
import dev.verbena.runtime.SpinPolicy;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** A notification object. One waiter polls and arms the dispatchers, and others wait behind it. */
final class NotifierImpl extends Node implements NotificationObject {
  private final ReentrantLock waiter = new ReentrantLock();
  private final SpinPolicy spin = new SpinPolicy();
  private final Signal changed = new Signal();
  private volatile DispatcherImpl[] dispatchers = {};
  private volatile boolean woken;

  @SuppressWarnings("UnnecessaryLambda") // Made once, so that a wait allocates nothing.
  private final BooleanSupplier isWoken = () -> woken;

  // The waiter's own.
  private int turn;

  NotifierImpl(Object lock) {
    super(Kind.NOTIFIER, lock);
  }

  @Override
  public Optional<EventDispatcher> await(Duration timeout) throws InterruptedException {
    long start = System.nanoTime();
    long timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
    if (!waiter.tryLock(timeoutNs, TimeUnit.NANOSECONDS)) {
      return Optional.empty();
    }
    try {
      spin.begin(timeoutNs);
      for (boolean spinning = true; ; spinning = spinning && spin.again()) {
        long leftNs = timeoutNs - (System.nanoTime() - start);
        Errors.checkInterrupt();
        woken = false;
        checkOpen();
        Optional<EventDispatcher> found = find(!spinning && leftNs > 0);
        if (found.isPresent() && spinning) {
          spin.paid();
        }
        if (found.isPresent() || leftNs <= 0) {
          return found;
        } else if (!spinning) {
          changed.await(isWoken, leftNs);
        }
      }
    } finally {
      waiter.unlock();
    }
  }

  @Override
  void release() {
    wake();
  }

  void wake() {
    woken = true;
    changed.signalAll();
  }

  /** Needs the lock. */
  void refresh() {
    dispatchers = users(DispatcherImpl.class).toArray(DispatcherImpl[]::new);
    wake();
  }

  private Optional<EventDispatcher> find(boolean arm) {
    DispatcherImpl[] all = dispatchers;
    for (int left = all.length; left > 0; left--) {
      turn = (turn + 1) % all.length;
      if (all[turn].triggers(arm)) {
        return all[turn].asOptional;
      }
    }
    return Optional.empty();
  }
}
