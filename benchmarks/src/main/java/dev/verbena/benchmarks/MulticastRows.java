package dev.verbena.benchmarks;

import java.util.List;

/** The speed targets of multicast. */
final class MulticastRows {
  private MulticastRows() {}

  static List<Row> rows() {
    return List.of();
  }
}
