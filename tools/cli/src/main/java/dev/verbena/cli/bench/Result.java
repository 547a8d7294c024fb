package dev.verbena.cli.bench;

import java.util.Optional;
import org.HdrHistogram.Histogram;

/**
 * What one round measured.
 *
 * @param allocatedBytes on the heap, at both ends together
 * @param stagedBytes copied an extra time, at both ends together
 * @param trips the nanoseconds of each trip, for a latency test
 */
record Result(
    Plan plan,
    long iterations,
    long elapsedNs,
    long allocatedBytes,
    long stagedBytes,
    boolean verified,
    Optional<Histogram> trips) {

  double meanUs() {
    return microseconds((double) Math.max(1, elapsedNs) / iterations);
  }

  double percentileUs(double percentile) {
    return microseconds((double) trips.orElseThrow().getValueAtPercentile(percentile));
  }

  double mops() {
    return 1 / meanUs();
  }

  double gbPerSecond() {
    return mops() * (double) plan.size() / 1e3;
  }

  double allocatedPerOperation() {
    return (double) allocatedBytes / iterations;
  }

  private double microseconds(double tripNs) {
    return tripNs / (plan.pingPong() ? 2e3 : 1e3);
  }
}
