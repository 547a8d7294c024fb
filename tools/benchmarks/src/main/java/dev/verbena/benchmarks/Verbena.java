package dev.verbena.benchmarks;

import dev.verbena.benchmarks.Measurement.Figure;
import dev.verbena.cli.support.Json;
import java.io.IOException;
import java.util.List;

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

  /** Reads the result from among whatever else the JVM printed. */
  static Figure parse(String output, String key) throws IOException {
    Json json =
        Json.parse(output.lines().filter(line -> line.startsWith("{")).findFirst().orElse(output));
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

  private static double number(Json json, String key) throws IOException {
    return json.get(key, Number.class).doubleValue();
  }
}
