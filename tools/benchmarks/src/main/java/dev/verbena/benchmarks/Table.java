package dev.verbena.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The results as Markdown. */
final class Table {
  private Table() {}

  static String of(List<Row> rows, Results results) {
    StringBuilder table = new StringBuilder();
    table.append("| test | verbena | peers | ratio (range) | target | verdict |\n");
    table.append("|---|---|---|---|---|---|\n");
    for (Row row : rows) {
      table
          .append("| ")
          .append(row.title())
          .append(" | ")
          .append(String.join(" | ", cells(row, results)))
          .append(" |\n");
    }
    results
        .failures()
        .forEach(failure -> table.append("\nNot measured: ").append(failure).append('\n'));
    return table.toString();
  }

  private static List<String> cells(Row row, Results results) {
    return switch (row) {
      case Row.Ratio ratio -> ratioCells(ratio, results);
      case Row.Ceiling(_, Unit unit, Measurement subject, double limit) -> {
        double median = Results.median(results.values(subject));
        yield List.of(
            figure(unit, median),
            "",
            "",
            "under " + unit.format(limit),
            verdict(median, median < limit));
      }
      case Row.Allocation allocation -> {
        double worst = allocation.worst(results);
        yield List.of(
            figure(Unit.BYTES, worst),
            "",
            "",
            "0 (under " + Row.Allocation.NOISE + ")",
            verdict(worst, worst < Row.Allocation.NOISE));
      }
    };
  }

  private static List<String> ratioCells(Row.Ratio row, Results results) {
    Function<Measurement, String> median =
        each -> figure(row.unit(), Results.median(results.values(each)));
    double[] ratios = row.ratios(results);
    double ratio = Results.median(ratios);
    Arrays.sort(ratios);
    boolean judged = row.target().isPresent();
    return List.of(
        median.apply(row.subject()),
        row.peers().stream()
            .map(peer -> peer.program() + " " + median.apply(peer))
            .collect(Collectors.joining(", ")),
        Double.isNaN(ratio)
            ? ""
            : String.format(
                Locale.ROOT, "%.2f (%.2f-%.2f)", ratio, ratios[0], ratios[ratios.length - 1]),
        judged
            ? (row.unit().moreIsBetter() ? "at least " : "at most ") + row.target().getAsDouble()
            : "",
        judged ? verdict(ratio, row.isMetBy(ratio)) : "");
  }

  private static String figure(Unit unit, double value) {
    return Double.isNaN(value) ? "none" : unit.format(value);
  }

  private static String verdict(double figure, boolean met) {
    return Double.isNaN(figure) ? "not measured" : met ? "met" : "**missed**";
  }
}
