package dev.verbena.dat.provider;

import dev.verbena.core.support.Spin;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.EventDispatcher;
import dev.verbena.dat.NotificationObject;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A notification object. Its waiter polls and arms the dispatchers itself. */
final class NotifierImpl extends Node implements NotificationObject {
  private final AtomicReference<@Nullable Thread> waiter = new AtomicReference<>();
  private final Spin spin = new Spin();
  private volatile DispatcherImpl[] dispatchers = {};
  private volatile boolean woken;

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
      for (int round = 1; ; round++) {
        long elapsedNs = System.nanoTime() - start;
        Errors.checkInterrupt();
        woken = false;
        checkOpen();
        boolean sleepy = elapsedNs >= Spin.WAKE_UP_NS && elapsedNs < timeoutNs;
        Optional<EventDispatcher> found = find(sleepy);
        if (found.isPresent() || elapsedNs >= timeoutNs) {
          return found;
        } else if (sleepy && !woken) {
          LockSupport.parkNanos(this, timeoutNs - elapsedNs);
        } else if (spin.isTurnOver(round)) {
          spin.letOthersRun();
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
    LockSupport.unpark(waiter.get());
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
