package dev.verbena.benchmarks.programs;

import java.util.Collection;
import java.util.Locale;
import java.util.Objects;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs {@link CardCalls}, and prints what Java adds to C and what it allocates. */
public final class CardOverhead {
  private static final int TARGET_NS = 60;

  private CardOverhead() {}

  /** Takes JMH's options. */
  public static void main(String[] arguments) throws RunnerException, CommandLineOptionException {
    var options =
        new OptionsBuilder()
            .parent(new CommandLineOptions(arguments))
            .include(CardCalls.class.getName())
            .addProfiler(GCProfiler.class)
            .shouldFailOnError(true);
    Collection<RunResult> results = new Runner(options.build()).run();
    RunResult java = named("fromJava", results);
    double javaNs = java.getPrimaryResult().getScore();
    double cNs = named("fromC", results).getPrimaryResult().getScore();
    System.out.printf(
        Locale.ROOT,
        "%nA post and a poll: %.1f ns from Java and %.1f ns from C, so %.1f ns more (target: under"
            + " %d), and %.3f bytes allocated.%n",
        javaNs,
        cNs,
        javaNs - cNs,
        TARGET_NS,
        Objects.requireNonNull(java.getSecondaryResults().get("gc.alloc.rate.norm")).getScore());
  }

  private static RunResult named(String method, Collection<RunResult> results) {
    return results.stream()
        .filter(result -> result.getParams().getBenchmark().endsWith(method))
        .findFirst()
        .orElseThrow();
  }
}
