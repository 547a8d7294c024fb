package dev.verbena.cli.chart;

import java.util.Locale;

/** What HTML and SVG are written with. */
public final class Markup {
  private Markup() {}

  /** Fills a template, with a decimal point whatever the locale. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  public static String fill(String template, Object... values) {
    return String.format(Locale.ROOT, template, values);
  }

  /** Returns text that is safe between tags and in attributes. */
  public static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }
}
