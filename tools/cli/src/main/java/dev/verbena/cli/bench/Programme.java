package dev.verbena.cli.bench;

import dev.verbena.core.Device;
import dev.verbena.core.Limit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which tests a run consists of, on a device whose queues may be so deep. */
record Programme(int mostDepth) {
  static final long LARGE = 1 << 20;
  static final long SMALL = 8;
  static final int MOST_DEPTH = 512;

  private static final int STANDARD_BATCH = 64;
  private static final long LARGEST_IN_SWEEP = 8 << 20;

  // The default depth keeps about this much in flight.
  private static final long BYTES_IN_FLIGHT = 4 << 20;
  private static final int LEAST_DEPTH = 2;

  static Programme on(Device device) {
    // A stream's receiver posts twice the depth.
    return new Programme(Math.clamp(device.limit(Limit.QUEUE_DEPTH) / 2, LEAST_DEPTH, MOST_DEPTH));
  }

  /** The first is the read of 1 MiB with two in flight. */
  List<Plan> standard() {
    List<Plan> plans = new ArrayList<>(List.of(new Plan(Verb.READ, false, LARGE, 2, 1)));
    for (Verb verb : List.of(Verb.WRITE, Verb.SEND)) {
      plans.add(new Plan(verb, false, LARGE, usualDepth(LARGE), 1));
    }
    plans.add(new Plan(Verb.SEND, false, SMALL, mostDepth, Math.min(STANDARD_BATCH, mostDepth)));
    for (Verb verb : Verb.values()) {
      plans.add(new Plan(verb, false, SMALL, mostDepth, 1));
    }
    for (Verb verb : Verb.values()) {
      plans.add(new Plan(verb, true, SMALL, 1, 1));
    }
    return plans;
  }

  /** Every power of two, for one operation or else for all that have a size. */
  List<Plan> sweep(@Nullable Verb only, boolean latencyOnly) {
    List<Plan> plans = new ArrayList<>();
    for (boolean latency : latencyOnly ? List.of(true) : List.of(true, false)) {
      for (Verb verb : only != null ? List.of(only) : List.of(Verb.SEND, Verb.WRITE, Verb.READ)) {
        for (long size = 1; size <= LARGEST_IN_SWEEP; size *= 2) {
          plans.add(new Plan(verb, latency, size, latency ? 1 : usualDepth(size), 1));
        }
      }
    }
    return plans;
  }

  int usualDepth(long bytes) {
    return Math.clamp(BYTES_IN_FLIGHT / Math.max(1, bytes), LEAST_DEPTH, mostDepth);
  }
}
