package dev.verbena.benchmarks;

import java.io.IOException;

/**
 * One program doing one thing. Rows that name the same measurement share its runs.
 *
 * @param program who is measured, as the table shows it
 * @param task what tells it from the program's other measurements
 */
record Measurement(String program, String task, Probe probe) {
  /** Runs the program once. */
  interface Probe {
    /** Takes a figure over about so many seconds. The exception's message says what went wrong. */
    Figure take(double seconds) throws IOException, InterruptedException;
  }

  /** A run's result, and for verbena the heap bytes that an operation allocated. */
  record Figure(double value, double allocated) {
    static Figure of(double value) {
      return new Figure(value, Double.NaN);
    }
  }

  String name() {
    return program + " (" + task + ")";
  }
}
