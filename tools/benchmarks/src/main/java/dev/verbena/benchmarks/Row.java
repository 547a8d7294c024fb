package dev.verbena.benchmarks;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** A line of the table: what is measured, and what it should reach. */
sealed interface Row {
  String title();

  List<Measurement> measurements();

  /** Returns the measurements that rows need, each once, with peers next to their subject. */
  static List<Measurement> measurements(List<Row> rows) {
    Map<String, Measurement> distinct = new LinkedHashMap<>();
    rows.forEach(
        row -> row.measurements().forEach(each -> distinct.putIfAbsent(each.name(), each)));
    return List.copyOf(distinct.values());
  }

  /**
   * verbena's figure over the best of its peers' in the same round. With no target, it is only
   * reported.
   */
  record Ratio(
      String title, Unit unit, Measurement subject, List<Measurement> peers, OptionalDouble target)
      implements Row {
    @Override
    public List<Measurement> measurements() {
      return Stream.concat(Stream.of(subject), peers.stream()).toList();
    }

    /** Returns the ratio of each round; NaN where a figure is lacking. */
    double[] ratios(Results results) {
      double[] ratios = results.values(subject);
      for (int round = 0; round < ratios.length; round++) {
        double best = results.values(peers.getFirst())[round];
        for (Measurement peer : peers) {
          double figure = results.values(peer)[round];
          best = unit.moreIsBetter() ? Math.max(best, figure) : Math.min(best, figure);
        }
        ratios[round] /= best;
      }
      return ratios;
    }

    boolean isMetBy(double ratio) {
      return unit.moreIsBetter() ? ratio >= target.orElseThrow() : ratio <= target.orElseThrow();
    }
  }

  /** A figure that must stay under a limit. */
  record Ceiling(String title, Unit unit, Measurement subject, double limit) implements Row {
    @Override
    public List<Measurement> measurements() {
      return List.of(subject);
    }
  }

  /** The most that any of verbena's tests allocates for an operation. */
  record Allocation(String title, List<Measurement> measurements) implements Row {
    /**
     * The counter covers both whole JVMs, whose compilers allocate now and then. This is one of the
     * smallest objects in 160 operations.
     */
    static final double NOISE = 0.1;

    double worst(Results results) {
      return measurements.stream()
          .mapToDouble(each -> Results.median(results.allocations(each)))
          .max()
          .orElseThrow();
    }
  }
}
