package dev.verbena.benchmarks;

import static dev.verbena.benchmarks.Rows.LARGE;
import static dev.verbena.benchmarks.Rows.SMALL;
import static dev.verbena.benchmarks.Rows.judged;
import static dev.verbena.benchmarks.Rows.reported;

import java.util.List;

/** The speed targets of shm. */
final class ShmRows {
  private ShmRows() {}

  // The numbers beside a native tool are about how many operations it does in a second.
  static List<Row> rows() {
    Verbena verbena = new Verbena("--device shm");
    Ucx ucx = new Ucx("sm,self");
    Measurement copy = JavaPeers.copy();
    Measurement sendLatency = verbena.latency("send");
    return Rows.withOverheads(
        "shm",
        judged("read, 1 MiB", Unit.GIGABYTES, verbena.bandwidth("read --depth 2"), 0.95, copy),
        judged("write, 1 MiB", Unit.GIGABYTES, verbena.bandwidth("write"), 0.95, copy),
        judged(
            "send, 1 MiB",
            Unit.GIGABYTES,
            verbena.bandwidth("send"),
            2,
            ucx.bandwidth("tag_bw", LARGE, 10_000)),
        judged(
            "send latency, 8 B",
            Unit.MICROSECONDS,
            sendLatency,
            1,
            ucx.latency("tag_lat", SMALL, 3_000_000),
            JavaPeers.aeron("latency:8")),
        reported(
            "send latency, 8 B, beside libfabric",
            Unit.MICROSECONDS,
            sendLatency,
            Libfabric.latency("shm", "rdm", 1_000_000)),
        judged(
            "write latency, 8 B",
            Unit.MICROSECONDS,
            verbena.latency("write"),
            1,
            ucx.latency("ucp_put_lat", SMALL, 7_000_000)),
        judged(
            "send rate, 8 B",
            Unit.MESSAGES,
            verbena.rate("send"),
            2,
            ucx.rate("tag_bw", SMALL, 12_000_000)),
        judged(
            "send rate, 8 B, in batches",
            Unit.MESSAGES,
            verbena.rate("send --batch 64"),
            1,
            JavaPeers.aeron("rate:8")));
  }
}
