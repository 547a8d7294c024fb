package dev.verbena.cli.bench;

import dev.verbena.cli.chart.Markup;
import dev.verbena.cli.chart.SizeChart;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;

/** A sweep's results as one page that needs no other file. */
final class Page {
  @SuppressWarnings("InlineFormatString") // It is long.
  private static final String TEMPLATE =
      """
      <!DOCTYPE html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>verbena bench on %1$s</title>
      <style>
        :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
        body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
        svg { display: block; margin: 2rem 0; max-width: 100%%; height: auto }
        pre { overflow-x: auto; font-size: 11px }
      </style>
      <h1>verbena bench on %1$s</h1>
      <p>%2$s Send and write latencies are half a round trip; a read's is all of it.</p>
      %3$s<details><summary>All figures</summary><pre>%4$s</pre></details>
      </html>
      """;

  private final Path file;

  /** Fails now, and not after the tests, if the file cannot be written. */
  Page(Path file) {
    this.file = file.toAbsolutePath();
    Path folder = this.file.resolveSibling(".");
    UsageException.require(
        !Files.isDirectory(file), "--report needs a file, not the folder " + file);
    UsageException.require(
        Files.isDirectory(folder) && Files.isWritable(folder),
        "--report cannot write in "
            + folder.normalize()
            + ": name a folder that exists and is yours");
  }

  /** Replaces the file in one step, so that a failure leaves an earlier report whole. */
  void write(String device, List<Result> results) {
    Path draft = file.resolveSibling(file.getFileName() + "." + ProcessHandle.current().pid());
    try {
      try {
        Files.writeString(draft, html(device, results));
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw new RdmaException(
          Reason.SYSTEM_ERROR,
          "Cannot write the report " + file + ": " + e.getMessage(),
          "Make room, or name another file. The figures are printed above.");
    }
    System.err.println("Wrote " + file);
  }

  private static String html(String device, List<Result> results) {
    SizeChart latency = new SizeChart("Median latency", "µs", true);
    SizeChart bandwidth = new SizeChart("Bandwidth", "GB/s", false);
    SizeChart rate = new SizeChart("Message rate", "million a second", false);
    StringBuilder table = new StringBuilder(Report.heading());
    for (Result result : results) {
      Plan plan = result.plan();
      String line = plan.verb().toString();
      if (plan.latency()) {
        // A coarse clock can read the same twice, and 0 has no logarithm.
        latency.add(line, plan.size(), Math.max(0.001, result.percentileUs(50)));
      } else {
        bandwidth.add(line, plan.size(), result.gbPerSecond());
        rate.add(line, plan.size(), result.mops());
      }
      table.append(Report.row(result));
    }
    String machine =
        Markup.fill(
            "Measured on %s between two processes, from Java %s on %s (%s) with %d cores.",
            LocalDate.now(ZoneOffset.UTC),
            Runtime.version(),
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            Runtime.getRuntime().availableProcessors());
    return TEMPLATE.formatted(
        Markup.escape(device),
        Markup.escape(machine),
        latency.toSvg() + bandwidth.toSvg() + rate.toSvg(),
        Markup.escape(table.toString()));
  }
}
