package dev.verbena.dat.provider;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Merges a dispatcher's completions and notices into one order: a connection's transfers come after
 * its establishment and before its end. Any thread may add notices; taking needs the dispatcher's
 * lock.
 */
final class EventOrder {
  private final Completions completions;
  private final Queue<Notice> notices = new ArrayDeque<>();
  private volatile int noticeCount;

  /** A completion that was polled as a notice arrived, and lets it go first. */
  private final EventSlot held = new EventSlot();

  private boolean holding;

  /** The completions that have gone before the end at the head. A flood must not starve it. */
  private long overtaken;

  // Events that were fetched ahead, for a threshold or a count.
  private EventSlot[] ring = {};
  private int head;
  private int count;

  EventOrder(Completions completions) {
    this.completions = completions;
  }

  /** Adds a notice, unless there are that many already. */
  synchronized boolean add(Notice notice, long limit) {
    if (noticeCount >= limit) {
      return false;
    }
    notices.add(notice);
    noticeCount = notices.size();
    return true;
  }

  int noticeCount() {
    return noticeCount;
  }

  /** Sets how many events can be fetched ahead, which must be at least those that have been. */
  void resize(int length) {
    EventSlot[] resized = new EventSlot[length];
    Arrays.setAll(resized, i -> i < count ? ring[(head + i) % ring.length] : new EventSlot());
    ring = resized;
    head = 0;
  }

  boolean next(EventSlot into) {
    if (count == 0) {
      return fetch(into);
    }
    into.copy(ring[head]);
    head = (head + 1) % ring.length;
    count--;
    return true;
  }

  /**
   * Fetches ahead until that many events are at hand or there are no more, and returns how many.
   */
  int fetchAhead(int wanted) {
    while (count < Math.min(wanted, ring.length) && fetch(ring[(head + count) % ring.length])) {
      count++;
    }
    return count;
  }

  private boolean fetch(EventSlot into) {
    if (noticeCount == 0 && !holding) {
      if (!completions.poll(into)) {
        return false;
      } else if (noticeCount == 0) {
        return true;
      }
      held.copy(into);
      holding = true;
    }
    Notice first = peek();
    if (first == null || first.endsConnection) {
      if (holding) {
        holding = false;
        into.copy(held);
        return true;
      } else if (overtaken++ < completions.capacity() && completions.poll(into)) {
        return true;
      }
    }
    overtaken = 0;
    into.set(remove());
    return true;
  }

  private synchronized @Nullable Notice peek() {
    return notices.peek();
  }

  private synchronized Notice remove() {
    noticeCount = notices.size() - 1;
    return notices.remove();
  }
}
