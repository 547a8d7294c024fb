package dev.verbena.sdp.stream;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.net.SocketTimeoutException;
import java.util.concurrent.locks.Lock;

/** Counts the wait for another reader against a read's timeout, as the JDK's sockets do. */
public final class ReadLocks {
  private ReadLocks() {}

  /** Takes the lock, and returns what is left of the timeout. An interrupt is kept for later. */
  public static long lock(Lock lock, long timeoutNs) throws SocketTimeoutException {
    if (timeoutNs == Pollable.FOREVER) {
      lock.lock();
      return timeoutNs;
    } else if (lock.tryLock()) {
      return timeoutNs;
    }
    long deadlineNs = System.nanoTime() + timeoutNs;
    boolean interrupted = false;
    try {
      while (true) {
        try {
          if (!lock.tryLock(deadlineNs - System.nanoTime(), NANOSECONDS)) {
            throw new SocketTimeoutException("Read timed out");
          }
          return Math.max(0, deadlineNs - System.nanoTime());
        } catch (InterruptedException _) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
