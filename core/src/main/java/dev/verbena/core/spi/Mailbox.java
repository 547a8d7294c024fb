package dev.verbena.core.spi;

import dev.verbena.core.Notifier;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** A bounded queue off the data path, with the three ways of waiting. Safe for any thread. */
final class Mailbox<T> implements Notifier {
  private final String kind;
  private final int capacity;
  private final Executor callbacks;
  private final Queue<T> items = new ArrayDeque<>();
  private final ReadyCallback callback = new ReadyCallback();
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

  synchronized Optional<T> await(Duration timeout) throws InterruptedException {
    long start = System.nanoTime();
    long timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
    while (items.isEmpty()) {
      long elapsedNs = System.nanoTime() - start;
      if (closed) {
        throw Failures.closed(kind);
      } else if (elapsedNs >= timeoutNs) {
        break;
      }
      TimeUnit.NANOSECONDS.timedWait(this, timeoutNs - elapsedNs);
    }
    return poll();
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
      notifyAll();
      wasArmed = armed;
      armed = false;
    }
    if (wasArmed) {
      callbacks.execute(callback::run);
    }
  }
}
