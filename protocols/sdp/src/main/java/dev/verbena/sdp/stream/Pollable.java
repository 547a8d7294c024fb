package dev.verbena.sdp.stream;

import dev.verbena.runtime.Poller;
import dev.verbena.runtime.Signal;
import dev.verbena.runtime.SpinPolicy;
import java.io.InterruptedIOException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Something that threads and selectors wait for. Events are bits, those of a selection key first.
 */
public abstract class Pollable {
  /** The timeout that never runs out. */
  public static final long FOREVER = Poller.FOREVER;

  private static final long SPIN_NS =
      1000 * Long.getLong("verbena.sdp.spinMicros", SpinPolicy.DEFAULT_NS / 1000);

  final Signal changed = new Signal();
  private volatile Runnable[] watchers = new Runnable[0];

  /** Converts a socket's timeout, where 0 is none. */
  public static long timeoutNs(int millis) {
    return millis == 0 ? FOREVER : TimeUnit.MILLISECONDS.toNanos(millis);
  }

  public static SpinPolicy newSpinPolicy() {
    return new SpinPolicy(SPIN_NS);
  }

  /** Does the work that is waiting, and returns those of the events that hold. */
  public abstract int poll(int events);

  /**
   * Asks for a signal at the next change. Call it when a poll has found nothing.
   *
   * @return true if it is safe to sleep; false if the caller must poll again
   */
  public boolean rest(int events) {
    return poll(events) == 0;
  }

  /** Adds something to run at each signal. It must not block. */
  public final synchronized void watch(Runnable watcher) {
    watchers = Stream.concat(Stream.of(watchers), Stream.of(watcher)).toArray(Runnable[]::new);
  }

  /** Undoes {@link #watch}. */
  public final synchronized void unwatch(Runnable watcher) {
    watchers = Stream.of(watchers).filter(each -> each != watcher).toArray(Runnable[]::new);
  }

  /** Tells those who wait that something may have changed. */
  public final void signal() {
    changed.signalAll();
    for (Runnable watcher : watchers) {
      watcher.run();
    }
  }

  /**
   * Waits for one of the events, and returns false if the time runs out. An interrupt stays set,
   * and ends the wait only if {@link #endsAtInterrupt}.
   */
  public final boolean await(int events, long timeoutNs) throws InterruptedIOException {
    long startNs = timeoutNs == FOREVER ? 0 : System.nanoTime();
    boolean interrupted = false;
    try {
      for (long leftNs = timeoutNs; ; ) {
        try {
          return awaitInterruptibly(events, leftNs);
        } catch (InterruptedException _) {
          interrupted = true;
          if (endsAtInterrupt(events)) {
            throw new InterruptedIOException("Interrupted");
          }
          leftNs = timeoutNs == FOREVER ? FOREVER : timeoutNs - (System.nanoTime() - startNs);
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** As with the JDK's sockets, an interrupt ends the wait of a virtual thread alone. */
  boolean endsAtInterrupt(int events) {
    return Thread.currentThread().isVirtual();
  }

  boolean awaitInterruptibly(int events, long timeoutNs) throws InterruptedException {
    return changed.await(() -> poll(events) != 0, timeoutNs);
  }
}
