package dev.verbena.cli.chart;

import dev.verbena.cli.chart.Svg.Point;
import dev.verbena.cli.chart.Svg.Text;
import dev.verbena.cli.support.Sizes;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;

/** Lines of a figure against the size of a message, which is on a logarithmic axis. */
public final class SizeChart {
  private static final int LEFT = 64;
  private static final int RIGHT = 744;
  private static final int TOP = 44;
  private static final int BOTTOM = 324;

  private final String title;
  private final String unit;
  private final boolean logarithmic;
  private final Map<String, NavigableMap<Long, Double>> lines = new LinkedHashMap<>();

  /** The other axis is logarithmic too, or else starts at 0. */
  public SizeChart(String title, String unit, boolean logarithmic) {
    this.title = title;
    this.unit = unit;
    this.logarithmic = logarithmic;
  }

  /** Adds a point, whose figure must be above 0. */
  public void add(String line, long size, double figure) {
    lines.computeIfAbsent(line, _ -> new TreeMap<>()).put(size, figure);
  }

  /** Returns an SVG element, or nothing if there are no points. */
  public String toSvg() {
    if (lines.isEmpty()) {
      return "";
    }
    List<Double> ticks = ticks();
    DoubleUnaryOperator scale = logarithmic ? Math::log : figure -> figure;
    double low = scale.applyAsDouble(ticks.getFirst());
    double span = scale.applyAsDouble(ticks.getLast()) - low;
    DoubleUnaryOperator y =
        figure -> BOTTOM - (scale.applyAsDouble(figure) - low) / span * (BOTTOM - TOP);

    Svg svg = new Svg();
    svg.text(12, 24, Text.HEADING, title + ", " + unit);
    for (double tick : ticks) {
      double at = y.applyAsDouble(tick);
      svg.gridLine(LEFT, RIGHT, at);
      svg.text(LEFT - 8, at + 4, Text.RIGHT, digits(tick));
    }
    for (long size = 1; size <= largest(); size *= 4) {
      svg.text(x(size), BOTTOM + 20, Text.CENTRED, Sizes.text(size));
    }
    List<String> names = List.copyOf(lines.keySet());
    lines.forEach((name, figures) -> draw(svg, names.indexOf(name), name, figures, y));
    return svg.render(780, 356, title);
  }

  private void draw(
      Svg svg, int series, String name, Map<Long, Double> figures, DoubleUnaryOperator y) {
    List<Point> points = new ArrayList<>();
    figures.forEach(
        (size, figure) -> {
          points.add(new Point(x(size), y.applyAsDouble(figure)));
          svg.dot(
              series,
              points.getLast(),
              name + ", " + Sizes.text(size) + ": " + digits(figure) + " " + unit);
        });
    svg.line(series, points);
    int legend = RIGHT - 90 * (lines.size() - series);
    svg.line(series, List.of(new Point(legend, 20), new Point(legend + 28, 20)));
    svg.text(legend + 34, 24, Text.PLAIN, name);
  }

  /** Returns round figures that span all of the points. */
  private List<Double> ticks() {
    var range =
        lines.values().stream()
            .flatMap(line -> line.values().stream())
            .mapToDouble(Double::doubleValue)
            .summaryStatistics();
    double decade =
        Math.pow(10, Math.floor(Math.log10(logarithmic ? range.getMin() : range.getMax())));
    double leading = range.getMax() / decade;
    double step = decade * (leading > 5 ? 2 : leading > 2 ? 1 : 0.5);
    List<Double> ticks = new ArrayList<>(List.of(logarithmic ? decade : 0));
    do {
      ticks.add(logarithmic ? ticks.getLast() * 10 : ticks.getLast() + step);
    } while (ticks.getLast() < range.getMax());
    return ticks;
  }

  private long largest() {
    return lines.values().stream().mapToLong(NavigableMap::lastKey).reduce(2, Math::max);
  }

  private double x(long size) {
    return LEFT + Math.log((double) size) / Math.log((double) largest()) * (RIGHT - LEFT);
  }

  private static String digits(double figure) {
    return new BigDecimal(figure, new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
