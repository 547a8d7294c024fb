package dev.verbena.cli.chart;

import static dev.verbena.cli.chart.Markup.escape;
import static dev.verbena.cli.chart.Markup.fill;

import java.util.List;

/** Renders every chart. A chart says where things go; how they look is decided here. */
public final class Svg {
  /** The kinds of text. */
  public enum Text {
    HEADING(" font-size=\"16\" font-weight=\"700\""),
    STRONG(" font-weight=\"700\""),
    PLAIN(""),
    CENTRED(" text-anchor=\"middle\""),
    RIGHT(" text-anchor=\"end\"");

    private final String attributes;

    Text(String attributes) {
      this.attributes = attributes;
    }
  }

  /** A place in the picture, from its top left. */
  public record Point(double x, double y) {}

  // Series differ in their dashes too, for print and for those who see few colours.
  private static final List<String> COLOURS = List.of("#6a3fb5", "#d9730d", "#0f8b8d", "#666666");
  private static final List<String> DASHES = List.of("none", "7 3", "2 3", "9 3 2 3");
  private static final String FAINT = "#afb8c1";

  private final StringBuilder body = new StringBuilder();

  public void text(double x, double y, Text kind, String text) {
    body.append(
        fill("<text x=\"%.1f\" y=\"%.1f\"%s>%s</text>%n", x, y, kind.attributes, escape(text)));
  }

  /** Draws a bar beside a line of text whose baseline is {@code y}. */
  public void bar(double x, double y, double length, boolean highlighted) {
    body.append(
        fill(
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"13\" fill=\"%s\"/>%n",
            x, y - 11, length, highlighted ? colour(0) : FAINT));
  }

  public void gridLine(double left, double right, double y) {
    body.append(
        fill(
            "<path stroke=\"%s\" opacity=\"0.5\" d=\"M%.1f %.1fH%.1f\"/>%n",
            FAINT, left, y, right));
  }

  public void line(int series, List<Point> points) {
    body.append(
        fill(
            "<polyline fill=\"none\" stroke-width=\"2\" stroke=\"%s\" stroke-dasharray=\"%s\" points=\"",
            colour(series), DASHES.get(series % DASHES.size())));
    points.forEach(point -> body.append(fill("%.1f,%.1f ", point.x, point.y)));
    body.append("\"/>\n");
  }

  public void dot(int series, Point at, String tooltip) {
    body.append(
        fill(
            "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"><title>%s</title></circle>%n",
            at.x, at.y, colour(series), escape(tooltip)));
  }

  /** Returns the picture, which can be a file or part of a page. */
  public String render(int width, int height, String description) {
    return fill(
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
        font-family="sans-serif" font-size="12" fill="#1f2328" role="img" aria-label="%3$s">
        <rect width="100%%" height="100%%" fill="#ffffff"/>
        %4$s</svg>
        """,
        width, height, escape(description), body);
  }

  private static String colour(int series) {
    return COLOURS.get(series % COLOURS.size());
  }
}
