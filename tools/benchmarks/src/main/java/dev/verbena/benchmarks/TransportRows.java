package dev.verbena.benchmarks;

import static dev.verbena.benchmarks.Rows.judged;

import dev.verbena.benchmarks.programs.Callbacks;
import java.util.List;

/** The speed targets of the callback transport. */
final class TransportRows {
  private TransportRows() {}

  static List<Row> rows() {
    Measurement latency = JavaPeers.of("verbena", Callbacks.class, "latency");
    return Rows.withAllocation(
        judged(
            "10,000 reads of 1 MiB",
            Unit.GIGABYTES,
            JavaPeers.of("verbena", Callbacks.class, "read"),
            0.95,
            RawVerbs.read()),
        judged("request and reply, 64 B", Unit.MICROSECONDS, latency, 1.5, RawVerbs.latency()),
        judged(
            "request and reply, 64 B, beside Aeron",
            Unit.MICROSECONDS,
            latency,
            1.2,
            JavaPeers.aeron("latency:64")));
  }
}
