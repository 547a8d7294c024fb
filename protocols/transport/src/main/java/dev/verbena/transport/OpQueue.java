package dev.verbena.transport;

import dev.verbena.runtime.Rings;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The unfinished operations of one of a connection's two queues, oldest first. They finish in that
 * order, so a completion needs no look-up. It belongs to the polling thread, apart from the counts.
 */
final class OpQueue {
  final int depth;

  /** Operations that have finished and whose callbacks wait for a worker. */
  final AtomicInteger undelivered = new AtomicInteger();

  /** Operations in the {@link Handover}, which guards this. */
  int handedOver;

  /** Whether a completion was a failure, after which the rest are too. */
  boolean broken;

  private Op[] ring = {};
  private final AtomicInteger size = new AtomicInteger();
  private long finished;
  private long started;
  private long added;
  private long lastToStart = Long.MAX_VALUE;

  OpQueue(int depth) {
    this.depth = depth;
  }

  /** Any thread may ask. */
  int size() {
    return size.getAcquire();
  }

  Op add() {
    // The polling thread and the others take no lock together, so each may admit a full depth.
    if (added - finished == ring.length) {
      ring = Rings.grow(ring, finished, Op::new);
    }
    Op slot = slot(added++);
    size.setRelease((int) (added - finished));
    return slot;
  }

  Op oldest() {
    return slot(finished);
  }

  /** Its slot stays as it is until the next is added. */
  void removeOldest() {
    size.setRelease((int) (added - ++finished));
  }

  boolean hasUnstarted() {
    return started < added;
  }

  /** Starts what waits, for one doorbell: in bursts where it can, and otherwise as a batch. */
  void start(QueuePairBinding on) {
    long end = Math.min(added, lastToStart);
    while (started < end) {
      Op first = slot(started);
      int count = burstLength(first, end);
      boolean more = started + count < end;
      int posted =
          count > 1
              ? first.startBurst(on, count, first.strideTo(slot(started + 1)), more)
              : first.start(on, more) ? 1 : 0;
      started += posted;
      if (posted < count) {
        return;
      }
    }
  }

  /** Forgets a connection that did not connect, so that all start again on the next. */
  void rewind() {
    started = finished;
    broken = false;
  }

  /** Starts none of those added from now on. */
  void seal() {
    lastToStart = added;
  }

  /** Returns whether it is sealed and all that came before have finished. */
  boolean isSpent() {
    return finished >= lastToStart;
  }

  /** Returns whether the device has no more successes to report. */
  boolean isSettled() {
    return broken || finished == started;
  }

  private int burstLength(Op first, long end) {
    long stride = started + 1 < end ? first.strideTo(slot(started + 1)) : Op.NO_BURST;
    if (stride < 0) {
      return 1;
    }
    long last = started + 1;
    while (last + 1 < end && slot(last).strideTo(slot(last + 1)) == stride) {
      last++;
    }
    return (int) (last - started) + 1;
  }

  private Op slot(long number) {
    return ring[(int) number & (ring.length - 1)];
  }
}
