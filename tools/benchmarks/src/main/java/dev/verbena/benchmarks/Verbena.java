package dev.verbena.benchmarks;

import dev.verbena.benchmarks.Measurement.Figure;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** {@code verbena bench}, with the options that choose a device. It fails if its data is wrong. */
record Verbena(String device) {
  Measurement bandwidth(String test) {
    return measurement(test + " --size 1MiB", "gb_per_s");
  }

  Measurement rate(String test) {
    return measurement(test + " --size 8", "mops");
  }

  Measurement latency(String test) {
    return latency(test, Rows.SMALL);
  }

  Measurement latency(String test, int size) {
    return measurement(test + " --latency --size " + size, "mean_us");
  }

  static Figure parse(String json, String key) throws IOException {
    return new Figure(number(json, key), number(json, "allocated_bytes_per_op"));
  }

  private Measurement measurement(String test, String key) {
    String arguments = test + " " + device;
    return new Measurement(
        "verbena",
        arguments,
        seconds -> {
          List<String> words =
              NativePair.words("bench " + arguments + " --json --seconds " + seconds);
          try (Child bench = Child.java(List.of(), "dev.verbena.cli.Main", words)) {
            return parse(bench.finish(), key);
          }
        });
  }

  private static double number(String json, String key) throws IOException {
    return NativePair.number(Pattern.compile("\"" + key + "\":([\\d.]+)"), json);
  }
}
