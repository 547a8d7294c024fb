package dev.verbena.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/** What the suites make their rows with. */
final class Rows {
  static final int LARGE = 1 << 20;
  static final int SMALL = 8;

  private Rows() {}

  /** Returns a device's rows, followed by what they allocated and what idling costs. */
  static List<Row> withOverheads(String device, Row... timed) {
    List<Row> rows = withAllocation(timed);
    rows.add(
        new Row.Ceiling("an idle connection, both ends", Unit.PERCENT, JavaPeers.idle(device), 1));
    return rows;
  }

  /** Returns rows, followed by what verbena allocated in them. */
  static List<Row> withAllocation(Row... timed) {
    List<Row> rows = new ArrayList<>(List.of(timed));
    List<Measurement> ours = rows.stream().map(row -> row.measurements().getFirst()).toList();
    rows.add(new Row.Allocation("allocation on the data path", ours));
    return rows;
  }

  static Row judged(
      String title, Unit unit, Measurement subject, double target, Measurement... peers) {
    return new Row.Ratio(title, unit, subject, List.of(peers), OptionalDouble.of(target));
  }

  static Row reported(String title, Unit unit, Measurement subject, Measurement... peers) {
    return new Row.Ratio(title, unit, subject, List.of(peers), OptionalDouble.empty());
  }
}
