package dev.verbena.cli.stat;

import java.util.Map;
import java.util.stream.Stream;

/**
 * A device or one of its queue pairs at a moment.
 *
 * @param key the same in every reading of the same thing
 * @param values by the names that JMX gives them
 */
record Reading(String key, String device, Map<String, Object> values, long atNs) {
  boolean isDevice() {
    return !values.containsKey("Id");
  }

  String text(String name) {
    return String.valueOf(values.getOrDefault(name, ""));
  }

  long number(String name) {
    return values.get(name) instanceof Long number ? number : 0;
  }

  double operationsSince(Reading before) {
    return rate(before, "Sends", "Writes", "Reads", "Atomics", "Receives");
  }

  double bytesOutSince(Reading before) {
    return rate(before, "BytesSent", "BytesWritten");
  }

  double bytesInSince(Reading before) {
    return rate(before, "BytesReceived", "BytesRead");
  }

  private double rate(Reading before, String... names) {
    long growth = Stream.of(names).mapToLong(name -> number(name) - before.number(name)).sum();
    return 1e9 * (double) growth / (double) Math.max(1, atNs - before.atNs);
  }
}
