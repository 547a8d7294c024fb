package dev.verbena.cli.chart;

import static dev.verbena.cli.chart.Markup.escape;
import static dev.verbena.cli.chart.Markup.fill;

import dev.verbena.cli.support.Sizes;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;

/** Lines of a figure against the size of a message, which is on a logarithmic axis. */
public final class SizeChart {
  private static final int LEFT = 64;
  private static final int RIGHT = 744;
  private static final int TOP = 44;
  private static final int BOTTOM = 324;

  // They differ in their dashes too, for print and for those who see few colours.
  private static final List<String> COLOURS = List.of("#6a3fb5", "#d9730d", "#0f8b8d", "#666666");
  private static final List<String> DASHES = List.of("none", "7 3", "2 3", "9 3 2 3");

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

    StringBuilder svg = new StringBuilder();
    svg.append(
        fill("<svg viewBox=\"0 0 780 356\" role=\"img\" aria-label=\"%s\">%n", escape(title)));
    svg.append(fill("<text y=\"20\" class=\"title\">%s, %s</text>%n", escape(title), escape(unit)));
    for (double tick : ticks) {
      double at = y.applyAsDouble(tick);
      svg.append(fill("<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, at, RIGHT));
      svg.append(label(LEFT - 8, at + 4, "end", digits(tick)));
    }
    for (long size = 1; size <= largest(); size *= 4) {
      svg.append(label(x(size), BOTTOM + 20, "middle", Sizes.text(size)));
    }
    List<String> names = List.copyOf(lines.keySet());
    lines.forEach((name, points) -> svg.append(line(names.indexOf(name), name, points, y)));
    return svg.append("</svg>\n").toString();
  }

  private String line(int index, String name, Map<Long, Double> points, DoubleUnaryOperator y) {
    String colour = COLOURS.get(index % COLOURS.size());
    String pen =
        fill(
            "fill=\"none\" stroke-width=\"2\" stroke=\"%s\" stroke-dasharray=\"%s\"",
            colour, DASHES.get(index % DASHES.size()));
    StringJoiner path = new StringJoiner(" ");
    StringBuilder dots = new StringBuilder();
    points.forEach(
        (size, figure) -> {
          path.add(fill("%.1f,%.1f", x(size), y.applyAsDouble(figure)));
          dots.append(
              fill(
                  "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"><title>%s</title></circle>%n",
                  x(size),
                  y.applyAsDouble(figure),
                  colour,
                  escape(name + ", " + Sizes.text(size) + ": " + digits(figure) + " " + unit)));
        });
    int legend = RIGHT - 90 * (lines.size() - index);
    return fill("<polyline %s points=\"%s\"/>%n<path %s d=\"M%d 16h28\"/>", pen, path, pen, legend)
        + label(legend + 34, 20, "start", name)
        + dots;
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

  private static String label(double x, double y, String anchor, String text) {
    return fill(
        "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>%n", x, y, anchor, escape(text));
  }

  private static String digits(double figure) {
    return new BigDecimal(figure, new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
