package dev.verbena.runtime;

/**
 * Runs a task on an event loop, once for each time that it is set. Any thread may set it, and that
 * allocates nothing. The task must not block.
 */
public final class Timer {
  static final long UNSET = Long.MAX_VALUE;

  private final EventLoop loop;
  final Runnable task;

  // Written under the loop's lock.
  volatile long dueNs = UNSET;
  long sequence;
  int index;

  public Timer(EventLoop loop, Runnable task) {
    this.loop = loop;
    this.task = task;
  }

  /** Has it run after a delay at the latest. An earlier setting stands. */
  public void fireWithin(long delayNs) {
    fireBy(EventLoop.nowNs() + Math.clamp(delayNs, 0, Long.MAX_VALUE / 4));
  }

  /**
   * Has it run by a time of {@link EventLoop#nowNs}. An earlier setting stands, so most calls cost
   * one comparison.
   */
  public void fireBy(long timeNs) {
    if (timeNs < dueNs) {
      loop.advance(this, timeNs);
    }
  }

  /** Drops the setting, unless the task has started. */
  public void cancel() {
    if (dueNs != UNSET) {
      loop.cancel(this);
    }
  }
}
