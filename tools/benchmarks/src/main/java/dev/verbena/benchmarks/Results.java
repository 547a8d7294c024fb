package dev.verbena.benchmarks;

import dev.verbena.benchmarks.Measurement.Figure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Each measurement's figure in each round. One that could not be taken is NaN. */
final class Results {
  private final Map<String, List<Figure>> figures = new LinkedHashMap<>();
  private final Set<String> failures = new LinkedHashSet<>();

  private Results() {}

  /** Runs the rounds. Every other one runs backwards, so that drift favours nobody. */
  static Results take(List<Measurement> measurements, int rounds, double seconds, boolean pin)
      throws InterruptedException {
    Results results = new Results();
    for (int round = 1; round <= rounds; round++) {
      for (Measurement each : round % 2 == 1 ? measurements : measurements.reversed()) {
        Figure figure;
        boolean pinned;
        try (Pinner pinner = pin ? new Pinner() : null) {
          figure = results.attempt(each, seconds);
          pinned = pinner != null && pinner.hasPinned();
        }
        results.figures.computeIfAbsent(each.name(), _ -> new ArrayList<>()).add(figure);
        System.err.printf(
            Locale.ROOT,
            "round %d/%d  %10.4f  %s%s%n",
            round,
            rounds,
            figure.value(),
            each.name(),
            pinned ? " (pinned)" : "");
      }
    }
    return results;
  }

  /** Returns the median, or NaN if any value is: a failed run must not drop out unseen. */
  static double median(double[] values) {
    double[] sorted = values.clone();
    Arrays.sort(sorted);
    int last = sorted.length - 1;
    return Double.isNaN(sorted[last])
        ? Double.NaN
        : (sorted[last / 2] + sorted[sorted.length / 2]) / 2;
  }

  double[] values(Measurement measurement) {
    return rounds(measurement).mapToDouble(Figure::value).toArray();
  }

  double[] allocations(Measurement measurement) {
    return rounds(measurement).mapToDouble(Figure::allocated).toArray();
  }

  /** Returns why figures are lacking. */
  Set<String> failures() {
    return failures;
  }

  private Stream<Figure> rounds(Measurement measurement) {
    return Objects.requireNonNull(figures.get(measurement.name())).stream();
  }

  private Figure attempt(Measurement measurement, double seconds) throws InterruptedException {
    try {
      return measurement.probe().take(seconds);
    } catch (IOException e) {
      failures.add(measurement.name() + ": " + e.getMessage());
      return Figure.of(Double.NaN);
    }
  }
}
