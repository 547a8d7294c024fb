package dev.verbena.testkit.conformance;

import java.util.Locale;

/** Where the far end is. */
enum Place {
  ONE_PROCESS,
  TWO_PROCESSES;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
