package dev.verbena.cli.bench;

import dev.verbena.cli.support.Json;
import dev.verbena.cli.support.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints results as they come: a table for people, or a JSON object a line. */
final class Report {
  private static final String ROW = "%-16s %6s %5s %5s %11s %7s %7s %8s %8s %8s %8s %7s %7s  %s%n";

  private final String device;
  private final boolean json;
  private final List<Result> results = new ArrayList<>();

  Report(String device, boolean json) {
    this.device = device;
    this.json = json;
  }

  void add(Result result) {
    if (json) {
      System.out.println(object(device, result));
    } else {
      if (results.isEmpty()) {
        System.out.printf("Two processes on %s. Send and write latencies are one way.%n%n", device);
        System.out.print(heading());
      }
      System.out.print(row(result));
    }
    results.add(result);
  }

  List<Result> results() {
    return results;
  }

  /** Says that a test was left out. In JSON that goes to stderr, so every line has figures. */
  void skip(Plan plan, String why) {
    (json ? System.err : System.out).printf("%-16s skipped: %s%n", plan.title(), why);
  }

  static Json object(String device, Result result) {
    Plan plan = result.plan();
    Json object =
        new Json()
            .put("op", plan.verb().toString())
            .put("device", device)
            .put("latency", plan.latency())
            .put("size", plan.size())
            .put("depth", plan.depth())
            .put("batch", plan.batch())
            .put("iterations", result.iterations())
            .put("seconds", (double) result.elapsedNs() / 1e9)
            .put("gb_per_s", result.gbPerSecond())
            .put("mops", result.mops())
            .put("mean_us", result.meanUs());
    if (plan.latency()) {
      object
          .put("p50_us", result.percentileUs(50))
          .put("p99_us", result.percentileUs(99))
          .put("p999_us", result.percentileUs(99.9));
    }
    return object
        .put("allocated_bytes_per_op", result.allocatedPerOperation())
        .put("staged_bytes", result.stagedBytes())
        .put("verified", result.verified());
  }

  static String heading() {
    return ROW.formatted(
        "test",
        "size",
        "depth",
        "batch",
        "iterations",
        "GB/s",
        "Mop/s",
        "mean us",
        "p50 us",
        "p99 us",
        "p99.9 us",
        "heap/op",
        "staged",
        "data");
  }

  static String row(Result result) {
    Plan plan = result.plan();
    boolean latency = plan.latency();
    return ROW.formatted(
        plan.title(),
        Sizes.text(plan.size()),
        plan.depth(),
        plan.batch(),
        result.iterations(),
        latency ? "" : figure(result.gbPerSecond()),
        latency ? "" : figure(result.mops()),
        latency ? figure(result.meanUs()) : "",
        latency ? figure(result.percentileUs(50)) : "",
        latency ? figure(result.percentileUs(99)) : "",
        latency ? figure(result.percentileUs(99.9)) : "",
        Math.round(result.allocatedPerOperation()) + " B",
        Sizes.text(result.stagedBytes()),
        result.verified() ? "verified" : "WRONG");
  }

  private static String figure(double value) {
    return String.format(Locale.ROOT, value < 10 ? "%.3f" : value < 1000 ? "%.1f" : "%.0f", value);
  }
}
