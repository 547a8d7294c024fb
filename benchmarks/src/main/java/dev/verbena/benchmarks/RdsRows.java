package dev.verbena.benchmarks;

import java.util.List;

/** The speed targets of rds. */
final class RdsRows {
  private RdsRows() {}

  static List<Row> rows() {
    return List.of();
  }
}
