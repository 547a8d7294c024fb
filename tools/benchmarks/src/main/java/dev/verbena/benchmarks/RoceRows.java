package dev.verbena.benchmarks;

import static dev.verbena.benchmarks.Rows.judged;

import dev.verbena.benchmarks.programs.Cc;
import dev.verbena.benchmarks.programs.Feed;
import java.util.ArrayList;
import java.util.List;

/** The speed targets of roce. */
final class RoceRows {
  private RoceRows() {}

  static List<Row> rows() {
    Verbena roce = new Verbena("--device roce");
    Measurement write = roce.bandwidth("write");
    Measurement read = roce.bandwidth("read --depth 2");
    Measurement udp = rawUdp("stream");
    Measurement get = new Ucx("tcp").bandwidth("ucp_get", Rows.LARGE, 500);
    Measurement lossy = new Verbena("--device roce --set loss=0.01").bandwidth("write");
    List<Row> rows =
        Rows.withOverheads(
            "roce",
            judged("write, 1 MiB", Unit.GIGABYTES, write, 0.7, udp),
            judged("read, 1 MiB", Unit.GIGABYTES, read, 0.7, udp),
            judged("write, 1 MiB, beside UCX's read", Unit.GIGABYTES, write, 4, get),
            judged("read, 1 MiB, beside UCX's", Unit.GIGABYTES, read, 4, get),
            judged(
                "send latency, 8 B",
                Unit.MICROSECONDS,
                roce.latency("send"),
                1.5,
                rawUdp("latency")),
            judged(
                "write, 1 MiB, 1% lost each way",
                Unit.GIGABYTES,
                lossy,
                0.3,
                new Measurement("with no loss", write.task(), write.probe())),
            judged(
                "multicast rate, 64 B, in batches",
                Unit.MESSAGES,
                JavaPeers.of("verbena", Feed.class, "roce"),
                3,
                JavaPeers.of("a DatagramChannel", Feed.class, "channel")));
    rows.addAll(AeronUdpPeer.beside(roce));
    rows.addAll(lossyPaths());
    ManySenders eight = new ManySenders(8);
    Measurement one = new ManySenders(1).total("one sender");
    rows.add(
        judged("8 senders into one, in all", Unit.GIGABYTES, eight.total("verbena"), 0.8, one));
    rows.add(
        judged(
            "8 senders into one, the slowest",
            Unit.GIGABYTES,
            eight.slowest(),
            0.5,
            eight.fastest()));
    return rows;
  }

  private static List<Row> lossyPaths() {
    List<Row> rows = new ArrayList<>();
    for (String operation : List.of("write", "read")) {
      for (int delayMs : List.of(1, 20)) {
        for (String lossPercent : List.of("0.1", "1")) {
          LossyPath path = new LossyPath(delayMs, lossPercent);
          String title = "lossy path: " + operation + ", " + path;
          rows.add(judged(title, Unit.GIGABYTES, path.roce(operation), 0.7, path.tcp()));
        }
      }
    }
    return rows;
  }

  private static Measurement rawUdp(String test) {
    return new Measurement(
        "raw UDP in C",
        test,
        seconds -> {
          try (Child program =
              new Child(
                  List.of(Cc.compile("raw_udp.c").toString(), test, Double.toString(seconds)))) {
            return program.result();
          }
        });
  }
}
