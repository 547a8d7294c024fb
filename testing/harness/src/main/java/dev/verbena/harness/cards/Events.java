package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.EAGAIN;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/** Events for a program to take, with a descriptor that is readable while there are any. */
final class Events<T> {
  private static final int SEMAPHORE_NONBLOCK_CLOEXEC = 0x80801;
  private static final long COUNT = Native.allocate(8);

  final int descriptor = (int) Native.call("eventfd", 0, SEMAPHORE_NONBLOCK_CLOEXEC);
  private final Deque<T> queue = new ArrayDeque<>();

  void add(T event) {
    queue.add(event);
    Native.call("eventfd_write", descriptor, 1);
  }

  T take() {
    Refusal.unless(!queue.isEmpty(), EAGAIN);
    Native.call("eventfd_read", descriptor, COUNT);
    return queue.remove();
  }

  /** Removes the events that match, and returns them. */
  List<T> drop(Predicate<T> unwanted) {
    List<T> dropped = queue.stream().filter(unwanted).toList();
    queue.removeIf(unwanted);
    dropped.forEach(_ -> Native.call("eventfd_read", descriptor, COUNT));
    return dropped;
  }

  void close() {
    Native.call("close", descriptor, 0);
  }
}
