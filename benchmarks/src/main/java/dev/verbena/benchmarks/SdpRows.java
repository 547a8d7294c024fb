package dev.verbena.benchmarks;

import java.util.List;

/** The speed targets of sdp. */
final class SdpRows {
  private SdpRows() {}

  static List<Row> rows() {
    return List.of();
  }
}
