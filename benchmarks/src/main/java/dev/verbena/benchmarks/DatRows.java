package dev.verbena.benchmarks;

import java.util.List;

/** The speed targets of dat. */
final class DatRows {
  private DatRows() {}

  static List<Row> rows() {
    return List.of();
  }
}
