package dev.verbena.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code tools/benchmarks/run}. */
@Command(
    name = "tools/benchmarks/run",
    sortOptions = false,
    description = "Measure verbena beside its peers, between two processes on this host.",
    footer = "'tools/benchmarks/run jmh ARGUMENTS' runs JMH instead.")
public final class Compare implements Callable<Integer> {
  private static final double SECONDS = 0.7;
  private static final double QUICK_SECONDS = 0.01;

  @Parameters(
      paramLabel = "SUITE",
      description = "Any of ${COMPLETION-CANDIDATES}. The default is all.")
  List<Suite> named = new ArrayList<>();

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "How often to measure everything. The default is 5.")
  @Nullable Integer rounds;

  @Option(
      names = "--only",
      paramLabel = "TEXT",
      description = "Only the rows whose test contains this. Give it again for more.")
  List<String> only = new ArrayList<>();

  @Option(
      names = "--pin",
      description = "Where a test has two busy threads, give each a core of its own.")
  boolean pin;

  @Option(
      names = "--chart",
      paramLabel = "FILE.svg",
      description = "Also draw the results, a column for each suite.")
  @Nullable Path chartFile;

  @Option(
      names = "--quick",
      description = "One very short round: it shows that all runs, not how fast.")
  boolean quick;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private Compare() {}

  /** Exits with 0 if every figure was taken, 1 if one was not, and 2 for wrong usage. */
  public static void main(String[] arguments) {
    Runtime.getRuntime().addShutdownHook(new Thread(Child::endAll));
    System.exit(
        new CommandLine(new Compare())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(arguments));
  }

  @Override
  public Integer call() throws InterruptedException, IOException {
    int count = Objects.requireNonNullElse(rounds, quick ? 1 : 5);
    List<Suite> suites =
        Stream.of(Suite.values())
            .filter(each -> (named.isEmpty() || named.contains(each)) && !chosen(each).isEmpty())
            .toList();
    if (count < 1 || suites.isEmpty()) {
      System.err.println(
          count < 1
              ? "--rounds must be at least 1."
              : "No test contains '" + String.join("' or '", only) + "'. The tests:" + titles());
      return 2;
    }
    boolean complete = true;
    Chart chart = new Chart();
    for (Suite each : suites) {
      List<Row> rows = chosen(each);
      Results results =
          Results.take(Row.measurements(rows), count, quick ? QUICK_SECONDS : SECONDS, pin);
      System.out.printf(
          "### %s, medians of %d round(s)%s%n%n",
          each, count, quick ? ", too short to mean anything" : "");
      System.out.println(Table.of(rows, results));
      chart.add(each, rows, results);
      complete &= results.failures().isEmpty();
    }
    System.out.println(Machine.describe());
    if (chartFile != null && complete) {
      Files.writeString(chartFile, chart.toSvg());
    }
    return complete ? 0 : 1;
  }

  private List<Row> chosen(Suite from) {
    return from.rows().stream()
        .filter(row -> only.isEmpty() || only.stream().anyMatch(text -> has(row, text)))
        .toList();
  }

  private static boolean has(Row row, String text) {
    return row.title().toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT));
  }

  private static String titles() {
    return Stream.of(Suite.values())
        .flatMap(each -> each.rows().stream().map(row -> "\n  " + each + ": " + row.title()))
        .collect(Collectors.joining());
  }
}
