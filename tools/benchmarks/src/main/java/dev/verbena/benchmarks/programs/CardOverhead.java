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
  private static final int BURST_TARGET_NS = 20;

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
    print("A post and a poll", named("fromJava", results), named("fromC", results), TARGET_NS);
    print(
        "A request in bursts of " + CardCalls.BURST,
        named("burstsFromJava", results),
        named("burstsFromC", results),
        BURST_TARGET_NS);
  }

  private static void print(String work, RunResult java, RunResult c, int targetNs) {
    double javaNs = java.getPrimaryResult().getScore();
    double cNs = c.getPrimaryResult().getScore();
    System.out.printf(
        Locale.ROOT,
        "%n%s: %.1f ns from Java and %.1f ns from C, so %.1f ns more (target: under"
            + " %d), and %.3f bytes allocated.%n",
        work,
        javaNs,
        cNs,
        javaNs - cNs,
        targetNs,
        Objects.requireNonNull(java.getSecondaryResults().get("gc.alloc.rate.norm")).getScore());
  }

  private static RunResult named(String method, Collection<RunResult> results) {
    return results.stream()
        .filter(result -> result.getParams().getBenchmark().endsWith(method))
        .findFirst()
        .orElseThrow();
  }
}
