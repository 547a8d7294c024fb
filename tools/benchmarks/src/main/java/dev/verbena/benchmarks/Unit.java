package dev.verbena.benchmarks;

import java.util.Locale;

/** What a figure counts. */
enum Unit {
  GIGABYTES("GB/s", true),
  MESSAGES("M/s", true),
  THOUSANDS("k/s", true),
  SECONDS("s", false),
  MILLISECONDS("ms", false),
  MICROSECONDS("µs", false),
  BYTES("B/op", false),
  KIBIBYTES("KiB", false),
  PERCENT("%", false);

  private final String symbol;
  private final boolean moreIsBetter;

  Unit(String symbol, boolean moreIsBetter) {
    this.symbol = symbol;
    this.moreIsBetter = moreIsBetter;
  }

  boolean moreIsBetter() {
    return moreIsBetter;
  }

  String format(double value) {
    return String.format(
        Locale.ROOT, value < 1 ? "%.3f %s" : value < 10 ? "%.2f %s" : "%.1f %s", value, symbol);
  }
}
