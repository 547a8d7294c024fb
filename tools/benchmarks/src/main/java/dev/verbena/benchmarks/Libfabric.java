package dev.verbena.benchmarks;

import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;

/** libfabric's {@code fi_pingpong}. */
final class Libfabric {
  // The line under the heading; its seventh column is the mean microseconds of one transfer.
  private static final Pattern LATENCY = Pattern.compile("usec/xfer.*\\R(?:\\S+ +){6}([\\d.]+) ");

  private Libfabric() {}

  static double meanUs(String output) throws IOException {
    return NativePair.number(LATENCY, output);
  }

  static Measurement latency(String provider, String endpoint, long pace) {
    return new Measurement(
        "libfabric",
        "8 B over " + provider,
        seconds -> {
          String command =
              "fi_pingpong -S 8 -p "
                  + provider
                  + " -e "
                  + endpoint
                  + " -I "
                  + NativePair.iterations(pace, seconds);
          return Measurement.Figure.of(
              meanUs(
                  NativePair.run(
                      Map.of("FI_TCP_IFACE", "lo"),
                      port -> command + " -B " + port,
                      port -> command + " -P " + port + " 127.0.0.1")));
        });
  }
}
