package dev.verbena.benchmarks;

import static dev.verbena.benchmarks.Rows.judged;

import dev.verbena.benchmarks.programs.DatTransfers;
import java.util.List;

/** The speed targets of DAT. */
final class DatRows {
  private DatRows() {}

  static List<Row> rows() {
    return Rows.withAllocation(
        judged(
            "read, 1 MiB",
            Unit.GIGABYTES,
            JavaPeers.of("verbena", DatTransfers.class, "read"),
            0.95,
            RawVerbs.read()),
        judged(
            "ping-pong, 64 B",
            Unit.MICROSECONDS,
            JavaPeers.of("verbena", DatTransfers.class, "latency"),
            1.5,
            RawVerbs.latency()));
  }
}
