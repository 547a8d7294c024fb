package dev.verbena.cli.sdp;

import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** Counts a run's bytes, and prints their rate. */
final class Meter {
  private final LongAdder bytes = new LongAdder();
  private final AtomicLong firstNs = new AtomicLong();
  private volatile long lastNs;
  private long shown;
  private long shownNs = System.nanoTime();

  void add(int count) {
    bytes.add(count);
  }

  /** Marks the start or the end of a connection's data. */
  void mark() {
    lastNs = System.nanoTime();
    firstNs.compareAndSet(0, lastNs);
  }

  /** Prints the rate since the last call, if anything has moved. */
  void tick() {
    long nowNs = System.nanoTime();
    long moved = bytes.sum() - shown;
    if (moved > 0) {
      System.out.printf(
          Locale.ROOT, "%.2f MB/s%n", 1e3 * (double) moved / (double) (nowNs - shownNs));
    }
    shown += moved;
    shownNs = nowNs;
  }

  void printTotals(String verb, int connections) {
    double seconds = (double) Math.max(1, lastNs - firstNs.get()) / 1e9;
    System.out.printf(
        Locale.ROOT,
        "%s %d bytes on %d connections in %.2f s: %.2f MB/s%n",
        verb,
        bytes.sum(),
        connections,
        seconds,
        (double) bytes.sum() / 1e6 / seconds);
  }
}
