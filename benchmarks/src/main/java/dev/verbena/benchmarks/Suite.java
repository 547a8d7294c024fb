package dev.verbena.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** Each device's rows: the project's speed targets. */
enum Suite {
  SHM,
  IWARP;

  private static final int LARGE = 1 << 20;
  private static final int SMALL = 8;
  private static final String ALLOCATION = "allocation on the data path";

  List<Row> rows() {
    List<Row> rows = new ArrayList<>(this == SHM ? shm() : iwarp());
    List<Measurement> ours = rows.stream().map(row -> row.measurements().getFirst()).toList();
    rows.add(new Row.Allocation(ALLOCATION, ours));
    rows.add(
        new Row.Ceiling(
            "an idle connection, both ends", Unit.PERCENT, JavaPeers.idle(toString()), 1));
    return rows;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  // The numbers beside a native tool are about how many operations it does in a second.
  private static List<Row> shm() {
    Verbena verbena = new Verbena("--device shm");
    Ucx ucx = new Ucx("sm,self");
    Measurement copy = JavaPeers.copy();
    Measurement sendLatency = verbena.latency("send");
    return List.of(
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
            JavaPeers.aeron("latency")),
        reported(
            "send latency, 8 B, beside libfabric",
            Unit.MICROSECONDS,
            sendLatency,
            Libfabric.latency("shm", "rdm", 1_000_000)),
        judged(
            "write latency, 8 B",
            Unit.MICROSECONDS,
            verbena.latency("write"),
            1.2,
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
            JavaPeers.aeron("rate")));
  }

  private static List<Row> iwarp() {
    Ucx ucx = new Ucx("tcp");
    Measurement[] streams = {
      Iperf.bandwidth(), ucx.bandwidth("tag_bw", LARGE, 3_500), JavaPeers.nioStream()
    };
    Measurement[] pingPongs = {
      ucx.latency("tag_lat", SMALL, 70_000), Libfabric.latency("tcp", "msg", 60_000)
    };
    Measurement get = ucx.bandwidth("ucp_get", LARGE, 500);
    Measurement rate = ucx.rate("tag_bw", SMALL, 160_000);

    Verbena plain = new Verbena("--device iwarp --set crc=off");
    Verbena checked = new Verbena("--device iwarp --set crc=on");
    String read = "read --depth 2";
    String full = "send --batch 64";
    return List.of(
        judged("read, 1 MiB", Unit.GIGABYTES, plain.bandwidth(read), 0.95, streams),
        judged("write, 1 MiB", Unit.GIGABYTES, plain.bandwidth("write"), 0.95, streams),
        judged("send, 1 MiB", Unit.GIGABYTES, plain.bandwidth("send"), 0.95, streams),
        judged("read, 1 MiB, beside UCX's", Unit.GIGABYTES, plain.bandwidth(read), 5, get),
        judged("send latency, 8 B", Unit.MICROSECONDS, plain.latency("send"), 1.05, pingPongs),
        judged("send rate, 8 B, queue kept full", Unit.MESSAGES, plain.rate("send"), 20, rate),
        reported("send rate, 8 B, in batches", Unit.MESSAGES, plain.rate(full), rate),
        reported("CRC on: 1 MiB read", Unit.GIGABYTES, checked.bandwidth(read), streams),
        reported("CRC on: 1 MiB write", Unit.GIGABYTES, checked.bandwidth("write"), streams),
        reported("CRC on: 1 MiB send", Unit.GIGABYTES, checked.bandwidth("send"), streams),
        reported("CRC on: 8 B latency", Unit.MICROSECONDS, checked.latency("send"), pingPongs),
        reported("CRC on: 8 B rate", Unit.MESSAGES, checked.rate("send"), rate));
  }

  private static Row judged(
      String title, Unit unit, Measurement subject, double target, Measurement... peers) {
    return new Row.Ratio(title, unit, subject, List.of(peers), OptionalDouble.of(target));
  }

  private static Row reported(String title, Unit unit, Measurement subject, Measurement... peers) {
    return new Row.Ratio(title, unit, subject, List.of(peers), OptionalDouble.empty());
  }
}
