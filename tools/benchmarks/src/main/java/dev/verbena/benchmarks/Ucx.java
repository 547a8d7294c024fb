package dev.verbena.benchmarks;

import dev.verbena.benchmarks.Measurement.Figure;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;

/** UCX's {@code ucx_perftest}, over some of its transports. */
record Ucx(String transports) {
  // The final line: iterations; median, recent and overall latency; two bandwidths; two rates.
  private static final Pattern LATENCY = column(4);
  private static final Pattern RATE = column(8);

  /** Returns the mean one-way latency of the whole run, in microseconds. */
  static double meanUs(String output) throws IOException {
    // Three decimals are coarse at 0.065 µs; the rate is its reciprocal, with more digits.
    double printed = NativePair.number(LATENCY, output);
    double precise = 1e6 / perSecond(output);
    return Math.abs(precise - printed) < 0.001 ? precise : printed;
  }

  static double perSecond(String output) throws IOException {
    return NativePair.number(RATE, output);
  }

  Measurement latency(String test, int size, long pace) {
    return measurement(test, size, seconds -> Figure.of(meanUs(run(test, size, pace, seconds))));
  }

  Measurement rate(String test, int size, long pace) {
    return measurement(
        test, size, seconds -> Figure.of(perSecond(run(test, size, pace, seconds)) / 1e6));
  }

  /** UCX's own megabytes are binary, so this works from the rate. */
  Measurement bandwidth(String test, int size, long pace) {
    return measurement(
        test, size, seconds -> Figure.of(perSecond(run(test, size, pace, seconds)) * size / 1e9));
  }

  private Measurement measurement(String test, int size, Measurement.Probe probe) {
    return new Measurement("UCX `" + test + "`", size + " B over " + transports, probe);
  }

  private String run(String test, int size, long pace, double seconds)
      throws IOException, InterruptedException {
    long count = NativePair.iterations(pace, seconds);
    return NativePair.run(
        Map.of("UCX_TLS", transports, "UCX_NET_DEVICES", "lo"),
        port -> "ucx_perftest -p " + port,
        port ->
            "ucx_perftest 127.0.0.1 -f -p "
                + port
                + " -t "
                + test
                + " -s "
                + size
                + " -n "
                + count
                + " -w "
                + count / 4);
  }

  private static Pattern column(int number) {
    String others = "(?: +[\\d.]+){%d}";
    return Pattern.compile(
        "^ *\\d+"
            + others.formatted(number - 2)
            + " +([\\d.]+)"
            + others.formatted(8 - number)
            + " *$",
        Pattern.MULTILINE);
  }
}
