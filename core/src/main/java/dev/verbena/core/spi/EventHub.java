package dev.verbena.core.spi;

import dev.verbena.core.Connection;
import dev.verbena.core.Event;
import dev.verbena.core.EventQueue;
import dev.verbena.core.SharedReceiveQueue;
import dev.verbena.runtime.Timer;
import dev.verbena.runtime.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A device's announcements: its subscribers' queues, and the thread that completes futures and
 * times setup. That thread exists only while it has work, and keeps the user's code off the threads
 * that move data.
 */
final class EventHub {
  private record Happening(
      Event.Kind kind,
      String description,
      Optional<Connection> connection,
      Optional<SharedReceiveQueue> sharedReceiveQueue)
      implements Event {}

  private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
  private final Workers thread = new Workers("verbena-events", 1);

  EventQueue subscribe(int capacity) {
    Subscription subscription = new Subscription(capacity);
    subscriptions.add(subscription);
    return subscription;
  }

  void publish(
      Event.Kind kind,
      String description,
      @Nullable Connection connection,
      @Nullable SharedReceiveQueue queue) {
    Event event =
        new Happening(
            kind, description, Optional.ofNullable(connection), Optional.ofNullable(queue));
    for (Subscription subscription : subscriptions) {
      if (!subscription.mailbox.offer(event)) {
        subscription.dropped.incrementAndGet();
      }
    }
  }

  void execute(Runnable task) {
    thread.execute(task);
  }

  Timer schedule(Runnable task, long delayNs) {
    return thread.schedule(Duration.ofNanos(delayNs), task);
  }

  /** Lets the queued tasks run, and ends the thread. */
  void close() {
    subscriptions.forEach(Subscription::close);
    thread.close();
  }

  private final class Subscription implements EventQueue {
    final Mailbox<Event> mailbox;
    final AtomicLong dropped = new AtomicLong();

    Subscription(int capacity) {
      mailbox = new Mailbox<>("event queue", capacity, EventHub.this::execute);
    }

    @Override
    public Optional<Event> poll() {
      return mailbox.poll();
    }

    @Override
    public Optional<Event> await(Duration timeout) throws InterruptedException {
      return mailbox.await(timeout);
    }

    @Override
    public long dropped() {
      return dropped.get();
    }

    @Override
    public void onReady(Runnable callback) {
      mailbox.onReady(callback);
    }

    @Override
    public boolean arm() {
      return mailbox.arm();
    }

    @Override
    public void close() {
      subscriptions.remove(this);
      mailbox.close();
    }
  }
}
