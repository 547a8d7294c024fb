package dev.verbena.agent.strict;

import dev.verbena.agent.boot.JdkCalls;
import dev.verbena.agent.boot.StrictSocket;
import dev.verbena.agent.boot.Watch;
import dev.verbena.runtime.Poller;
import dev.verbena.sdp.stream.PollSet;
import dev.verbena.sdp.stream.Pollable;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** Adds the events of SDP sockets to what one selector's epoll instance reports. */
final class EpollSelection extends PollSet implements StrictSocket.Selection {
  private final Watch watch;

  // Of the wait under way.
  private long events;
  private int most;
  private int found;

  private EpollSelection(Watch watch) {
    this.watch = watch;
  }

  static EpollSelection of(Watch watch) {
    synchronized (watch) {
      if (watch.sdp instanceof EpollSelection present) {
        return present;
      }
      EpollSelection selection = new EpollSelection(watch);
      watch.sdp = selection;
      // Its selector may be asleep already.
      watch.wake();
      return selection;
    }
  }

  @Override
  public int select(long events, int most, int timeoutMs) throws IOException {
    this.events = events;
    this.most = most;
    found = 0;
    long timeoutNs = timeoutMs < 0 ? Pollable.FOREVER : TimeUnit.MILLISECONDS.toNanos(timeoutMs);
    long startNs = timeoutMs > 0 ? System.nanoTime() : 0;
    for (long leftNs = timeoutNs; ; ) {
      poll();
      pollKernel();
      if (found == 0 && leftNs > 0) {
        spin(leftNs);
        sleep(leftNs);
      }
      if (found > 0 || leftNs <= 0) {
        return found;
      } else if (timeoutMs > 0) {
        leftNs = timeoutNs - (System.nanoTime() - startNs);
      }
    }
  }

  private void sleep(long timeoutNs) throws IOException {
    try {
      if (found == 0 && prepareSleep()) {
        int timeoutMs = Poller.millis(timeoutNs);
        found = Math.max(0, JdkCalls.get().epollWait(watch.epoll, events, most, timeoutMs));
      }
    } finally {
      endSleep();
    }
  }

  /** On a virtual thread, the events that this finds are dropped, and the next wait finds them. */
  @Override
  public boolean prepareSleep() {
    watch.woken = false;
    return beginSleep();
  }

  void report(int fd, int ready) {
    Watch.putEvent(events, found++, fd, ready);
  }

  @Override
  protected void pollKernel() throws IOException {
    long rest = events + (long) found * Watch.EVENT_BYTES;
    found += Math.max(0, JdkCalls.get().epollWait(watch.epoll, rest, most - found, 0));
  }

  @Override
  protected void wakeKernel() {
    watch.wake();
  }

  @Override
  protected boolean isOver() {
    return found > 0;
  }

  /** The other half is for the kernel's sockets. */
  @Override
  protected boolean isFull() {
    return found >= most / 2;
  }
}
