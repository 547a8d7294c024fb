package dev.verbena.benchmarks;

import java.util.List;

/** The speed targets of roce. */
final class RoceRows {
  private RoceRows() {}

  static List<Row> rows() {
    return List.of();
  }
}
