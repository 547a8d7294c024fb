package dev.verbena.benchmarks;

import dev.verbena.cli.chart.Svg;
import dev.verbena.cli.chart.Svg.Text;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Draws each row that has a target as bars: verbena's median and each peer's, on the row's scale.
 */
final class Chart {
  private static final int COLUMN = 470;
  private static final int NAMES = 104;
  private static final int LONGEST_BAR = 226;
  private static final int LINE = 18;

  private final Svg svg = new Svg();
  private int columns;
  private int height;

  /** Adds a suite as a column. */
  void add(Suite suite, List<Row> rows, Results results) {
    int x = 16 + COLUMN * columns++;
    int y = 28;
    svg.text(x, y, Text.HEADING, suite.toString());
    for (Row row : rows) {
      if (row instanceof Row.Ratio ratio && ratio.target().isPresent()) {
        y = addBars(x, y + LINE + 8, ratio, results);
      }
    }
    height = Math.max(height, y + LINE);
  }

  String toSvg() {
    return svg.render(COLUMN * columns, height, "verbena beside its peers");
  }

  private int addBars(int x, int top, Row.Ratio row, Results results) {
    String better = row.unit().moreIsBetter() ? "longer" : "shorter";
    svg.text(x, top, Text.STRONG, row.title() + " (" + better + " is better)");
    ToDoubleFunction<Measurement> median = each -> Results.median(results.values(each));
    double most = row.measurements().stream().mapToDouble(median).max().orElseThrow();
    int y = top;
    for (Measurement each : row.measurements()) {
      y += LINE;
      double figure = median.applyAsDouble(each);
      double length = LONGEST_BAR * figure / most;
      svg.text(x, y, Text.PLAIN, each.program());
      svg.bar(x + NAMES, y, length, each.equals(row.subject()));
      svg.text(x + NAMES + length + 6, y, Text.PLAIN, row.unit().format(figure));
    }
    return y;
  }
}
