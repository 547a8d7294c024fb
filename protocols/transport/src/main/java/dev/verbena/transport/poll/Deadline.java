package dev.verbena.transport.poll;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The end of a wait, which the polling thread must never begin. */
public final class Deadline {
  private final long startNs = System.nanoTime();
  private final long lengthNs;

  public Deadline(Duration timeout) {
    TransportPoller.checkMayBlock();
    lengthNs = TimeUnit.NANOSECONDS.convert(timeout);
  }

  public long leftNs() {
    return lengthNs - (System.nanoTime() - startNs);
  }

  /** Waits on a monitor that the caller holds. Returns false, at once, if no time is left. */
  public boolean waitOn(Object monitor) throws InterruptedException {
    long leftNs = leftNs();
    TimeUnit.NANOSECONDS.timedWait(monitor, leftNs);
    return leftNs > 0;
  }
}
