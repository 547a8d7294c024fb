package dev.verbena.core;

import java.time.Duration;

/** The options that a system property sets for every queue pair of the process, in any layer. */
final class ProcessDefaults {
  private static final int ACK_TIMEOUT_MS = 64;

  private ProcessDefaults() {}

  static int trafficClass() {
    return property("verbena.trafficClass", 0, 255, 0);
  }

  static int serviceLevel() {
    return property("verbena.serviceLevel", 0, 15, 0);
  }

  static Duration ackTimeout() {
    return Duration.ofMillis(property("verbena.ackTimeoutMs", 1, 3_600_000, ACK_TIMEOUT_MS));
  }

  private static int property(String name, int least, int most, int otherwise) {
    String text = System.getProperty(name);
    if (text == null) {
      return otherwise;
    }
    String what = "The system property " + name;
    try {
      return OptionChecks.between(least, most, Integer.parseInt(text.strip()), what);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          what + " must be a decimal number from " + least + " to " + most + ", not '" + text + "'",
          e);
    }
  }
}
