package dev.verbena.core.spi;

import dev.verbena.core.Notifier;
import dev.verbena.runtime.Signal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A bounded queue off the data path, with the three ways of waiting. Safe for any thread. */
final class Mailbox<T> implements Notifier, BooleanSupplier {
  private final String kind;
  private final int capacity;
  private final Executor callbacks;
  private final Queue<T> items = new ArrayDeque<>();
  private final ReadyCallback callback = new ReadyCallback();
  private final Signal changed = new Signal();
  private boolean armed;
  private boolean closed;

  Mailbox(String kind, int capacity, Executor callbacks) {
    this.callbacks = callbacks;
    this.kind = kind;
    this.capacity = capacity;
  }

  /** Returns false if the mailbox is full or closed. */
  boolean offer(T item) {
    synchronized (this) {
      if (closed || items.size() == capacity) {
        return false;
      }
      items.add(item);
    }
    wake();
    return true;
  }

  synchronized Optional<T> poll() {
    return Optional.ofNullable(items.poll());
  }

  Optional<T> await(Duration timeout) throws InterruptedException {
    long startNs = System.nanoTime();
    long timeoutNs = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    // With no time to wait, an interrupt is left alone.
    while (timeoutNs == 0
        ? getAsBoolean()
        : changed.await(this, timeoutNs - (System.nanoTime() - startNs))) {
      synchronized (this) {
        if (!items.isEmpty()) {
          return poll();
        } else if (closed) {
          throw Failures.closed(kind);
        }
      }
    }
    return Optional.empty();
  }

  /** Returns whether a wait is over. */
  @Override
  public synchronized boolean getAsBoolean() {
    return closed || !items.isEmpty();
  }

  @Override
  public void onReady(Runnable callback) {
    this.callback.set(callback);
  }

  @Override
  public synchronized boolean arm() {
    callback.checkSet();
    armed = items.isEmpty();
    return armed;
  }

  void close() {
    synchronized (this) {
      closed = true;
    }
    wake();
  }

  private void wake() {
    boolean wasArmed;
    synchronized (this) {
      wasArmed = armed;
      armed = false;
    }
    changed.signalAll();
    if (wasArmed) {
      callbacks.execute(callback::run);
    }
  }
}
