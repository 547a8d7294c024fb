package dev.verbena.dat.provider;

import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.NotificationObject;
import dev.verbena.runtime.Signal;
import dev.verbena.runtime.SpinPolicy;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A notification object. Its waiter polls and arms the dispatchers itself. */
final class NotifierImpl extends Node implements NotificationObject {
  private final AtomicReference<@Nullable Thread> waiter = new AtomicReference<>();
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
    if (!waiter.compareAndSet(null, Thread.currentThread())) {
      throw new DatException(
          DatException.Type.INVALID_STATE,
          Subtype.INVALID_STATE_CNO_IN_USE,
          "Another thread waits on the notification object",
          "Let one thread wait at a time.");
    }
    try {
      long start = System.nanoTime();
      long timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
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
      waiter.set(null);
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
