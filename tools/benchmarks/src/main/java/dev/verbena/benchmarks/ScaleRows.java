package dev.verbena.benchmarks;

import dev.verbena.benchmarks.programs.Crowd;
import java.util.ArrayList;
import java.util.List;

/** What many connections and many threads cost, as ratios to a few. */
final class ScaleRows {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  private ScaleRows() {}

  static List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    for (String device : List.of("shm", "iwarp", "roce")) {
      for (int count : new int[] {100, 1000}) {
        rows.add(
            Rows.reported(
                device + ", time for each of " + count,
                Unit.MICROSECONDS,
                crowd(device, "connect", count),
                crowd(device, "connect", 10)));
        rows.add(
            Rows.reported(
                device + ", memory for each of " + count,
                Unit.KIBIBYTES,
                crowd(device, "memory", count),
                crowd(device, "memory", 10)));
      }
      rows.add(
          new Row.Ceiling(
              device + ", an idle end", Unit.KIBIBYTES, crowd(device, "memory", 1000), 64));
      rows.add(
          Rows.judged(
              device + ", latency beside 999 idle",
              Unit.MICROSECONDS,
              crowd(device, "latency", 1000),
              1.1,
              crowd(device, "latency", 1)));
      rows.add(
          Rows.reported(
              device + ", round trips with 8 threads a core",
              Unit.MESSAGES,
              crowd(device, "threads", 4 * CORES),
              crowd(device, "threads", Math.max(1, CORES / 2))));
    }
    return rows;
  }

  private static Measurement crowd(String device, String test, int count) {
    return JavaPeers.alone("with " + count, Crowd.class, device, test, Integer.toString(count));
  }
}
