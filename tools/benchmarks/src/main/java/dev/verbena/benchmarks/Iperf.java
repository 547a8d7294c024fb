package dev.verbena.benchmarks;

import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;

/** {@code iperf3}: one TCP stream, written a mebibyte at a time. */
final class Iperf {
  private static final Pattern MEGABITS = Pattern.compile("([\\d.]+) Mbits/sec +receiver");
  private static final long MEBIBYTES_A_SECOND = 5_000;

  private Iperf() {}

  static double gbPerSecond(String output) throws IOException {
    return NativePair.number(MEGABITS, output) / 8e3;
  }

  static Measurement bandwidth() {
    return new Measurement(
        "`iperf3`",
        "1 MiB",
        seconds ->
            Measurement.Figure.of(
                gbPerSecond(
                    NativePair.run(
                        Map.of(),
                        port -> "iperf3 -s -1 -B 127.0.0.1 -p " + port,
                        port ->
                            "iperf3 -c 127.0.0.1 -l 1M -f m -i 0 -p "
                                + port
                                + " -n "
                                + NativePair.iterations(MEBIBYTES_A_SECOND, seconds)
                                + "M"))));
  }
}
