package dev.verbena.benchmarks;

import java.util.List;

/** The speed targets of transport. */
final class TransportRows {
  private TransportRows() {}

  static List<Row> rows() {
    return List.of();
  }
}
