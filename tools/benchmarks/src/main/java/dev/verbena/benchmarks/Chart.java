package dev.verbena.benchmarks;

import static dev.verbena.cli.chart.Markup.escape;
import static dev.verbena.cli.chart.Markup.fill;

import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Draws each row that has a target as bars: verbena's median and each peer's, on the row's scale.
 */
final class Chart {
  private static final int COLUMN = 430;
  private static final int NAMES = 104;
  private static final int LONGEST_BAR = 226;
  private static final int LINE = 18;

  private final StringBuilder body = new StringBuilder();
  private int columns;
  private int height;

  /** Adds a suite as a column. */
  void add(Suite suite, List<Row> rows, Results results) {
    int x = 16 + COLUMN * columns++;
    int y = 28;
    body.append(
        fill(
            "<text x=\"%d\" y=\"%d\" font-size=\"17\" font-weight=\"700\">%s</text>%n",
            x, y, suite));
    for (Row row : rows) {
      if (row instanceof Row.Ratio ratio && ratio.target().isPresent()) {
        y = addBars(x, y + LINE + 8, ratio, results);
      }
    }
    height = Math.max(height, y + LINE);
  }

  String toSvg() {
    return fill(
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" \
        font-size="12" fill="#1f2328" role="img" aria-label="verbena beside its peers">
        <rect width="100%%" height="100%%" fill="#ffffff"/>
        %s</svg>
        """,
        COLUMN * columns, height, body);
  }

  private int addBars(int x, int top, Row.Ratio row, Results results) {
    body.append(
        fill(
            "<text x=\"%d\" y=\"%d\" font-weight=\"700\">%s<tspan font-weight=\"400\" fill=\"#59636e\"> (%s is better)</tspan></text>%n",
            x, top, escape(row.title()), row.unit().moreIsBetter() ? "longer" : "shorter"));
    ToDoubleFunction<Measurement> median = each -> Results.median(results.values(each));
    double most = row.measurements().stream().mapToDouble(median).max().orElseThrow();
    int y = top;
    for (Measurement each : row.measurements()) {
      y += LINE;
      double figure = median.applyAsDouble(each);
      double length = LONGEST_BAR * figure / most;
      body.append(
          fill(
              """
          <text x="%d" y="%d">%s</text><rect x="%d" y="%d" width="%.1f" height="13" fill="%s"/>\
          <text x="%.1f" y="%d">%s</text>
          """,
              x,
              y,
              escape(each.program()),
              x + NAMES,
              y - 11,
              length,
              each.equals(row.subject()) ? "#6a3fb5" : "#afb8c1",
              x + NAMES + length + 6,
              y,
              row.unit().format(figure)));
    }
    return y;
  }
}
