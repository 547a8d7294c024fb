package dev.verbena.cli.bench;

import dev.verbena.core.Device;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/**
 * A test with one operation in flight. The client reads the clock once a trip, just after posting,
 * so that reading it overlaps the flight. The histogram is filled between laps, off the clock.
 */
abstract class LatencyLoop extends TimedLoop {
  private static final int LAP = 256;
  private static final int SIGNAL_INTERVAL = 64;
  private static final long LONGEST_NS = TimeUnit.HOURS.toNanos(1);

  private final boolean client;
  private final long[] clock = new long[LAP + 1];
  private final Histogram trips = new Histogram(LONGEST_NS, 3);

  LatencyLoop(Device device, Plan plan, boolean client) {
    super(device, plan, client);
    this.client = client;
  }

  /** Posts this end's operation. */
  abstract void fire() throws InterruptedException;

  /** Does whatever can wait until the operation is on its way. */
  abstract void tidy();

  /** Waits for the answer, or at the server for the next question. */
  abstract void awaitPeer() throws InterruptedException;

  /** Returns the nanoseconds of each trip of the last round. */
  final Histogram trips() {
    return trips;
  }

  /** Returns whether the next post should ask for a completion, to keep the send queue clear. */
  final boolean signalDue() {
    return (link.posted & (SIGNAL_INTERVAL - 1)) == 0;
  }

  @Override
  final void prepare(long count) {
    super.prepare(count);
    trips.reset();
  }

  @Override
  final long run(long count) throws InterruptedException {
    long totalNs = 0;
    for (long left = count; left > 0; left -= LAP) {
      int lap = (int) Math.min(left, LAP);
      if (client) {
        ask(lap);
        totalNs += record(lap);
      } else {
        answer(lap);
      }
      Link.checkInterrupt();
    }
    return totalNs;
  }

  private void ask(int count) throws InterruptedException {
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      fire();
      clock[i] = System.nanoTime();
      tidy();
      awaitPeer();
    }
    clock[count] = System.nanoTime();
    // The lap's first post belongs to it too, so that its trips add up to all of its time.
    clock[0] = start;
  }

  private void answer(int count) throws InterruptedException {
    for (int i = 0; i < count; i++) {
      awaitPeer();
      fire();
      tidy();
    }
  }

  private long record(int count) {
    for (int i = 0; i < count; i++) {
      trips.recordValue(Math.min(clock[i + 1] - clock[i], LONGEST_NS));
    }
    return clock[count] - clock[0];
  }
}
