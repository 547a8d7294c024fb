package dev.verbena.benchmarks;

import static dev.verbena.benchmarks.Rows.LARGE;
import static dev.verbena.benchmarks.Rows.SMALL;
import static dev.verbena.benchmarks.Rows.judged;
import static dev.verbena.benchmarks.Rows.reported;

import java.util.List;

/** The speed targets of iwarp. */
final class IwarpRows {
  private IwarpRows() {}

  static List<Row> rows() {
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
    Measurement copied = new Verbena("--device iwarp --set zero-copy=off").bandwidth(read);
    List<Row> rows =
        Rows.withOverheads(
            "iwarp",
            judged("read, 1 MiB", Unit.GIGABYTES, plain.bandwidth(read), 0.95, streams),
            judged("write, 1 MiB", Unit.GIGABYTES, plain.bandwidth("write"), 0.95, streams),
            judged("send, 1 MiB", Unit.GIGABYTES, plain.bandwidth("send"), 0.95, streams),
            judged("read, 1 MiB, beside UCX's", Unit.GIGABYTES, plain.bandwidth(read), 5, get),
            judged("send latency, 8 B", Unit.MICROSECONDS, plain.latency("send"), 1.05, pingPongs),
            judged("send rate, 8 B, queue kept full", Unit.MESSAGES, plain.rate("send"), 20, rate),
            reported("send rate, 8 B, in batches", Unit.MESSAGES, plain.rate(full), rate),
            judged("CRC on: 1 MiB read", Unit.GIGABYTES, checked.bandwidth(read), 0.8, streams),
            judged("CRC on: 1 MiB write", Unit.GIGABYTES, checked.bandwidth("write"), 0.8, streams),
            judged("CRC on: 1 MiB send", Unit.GIGABYTES, checked.bandwidth("send"), 0.8, streams),
            reported("CRC on: 8 B latency", Unit.MICROSECONDS, checked.latency("send"), pingPongs),
            reported("CRC on: 8 B rate", Unit.MESSAGES, checked.rate("send"), rate));
    rows.addAll(AeronUdpPeer.beside(plain));
    rows.add(
        judged(
            "write, 1 MiB, under TLS",
            Unit.GIGABYTES,
            TlsStreams.iwarpWrite(),
            0.9,
            TlsStreams.sslSocket()));
    rows.add(reported("zero-copy off: 1 MiB read", Unit.GIGABYTES, copied, streams));
    rows.add(new Row.Allocation("zero-copy off: allocation", List.of(copied)));
    return rows;
  }
}
