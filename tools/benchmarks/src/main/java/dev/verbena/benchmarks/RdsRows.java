package dev.verbena.benchmarks;

import dev.verbena.benchmarks.programs.Datagrams;
import java.util.List;

/** The speed targets of rds. */
final class RdsRows {
  private RdsRows() {}

  static List<Row> rows() {
    Measurement latency = JavaPeers.of("verbena", Datagrams.class, "latency");
    return Rows.withAllocation(
        Rows.judged("ping-pong, 64 B", Unit.MICROSECONDS, latency, 3, RawVerbs.latency()),
        Rows.judged(
            "ping-pong, 64 B, beside UDP",
            Unit.MICROSECONDS,
            latency,
            1 / 10.0,
            JavaPeers.of("loopback UDP", Datagrams.class, "udp")),
        Rows.judged(
            "read by cookie, 1 MiB",
            Unit.GIGABYTES,
            JavaPeers.of("verbena", Datagrams.class, "read"),
            0.9,
            RawVerbs.read()));
  }
}
