package dev.verbena.interop.lab;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs JUnit tests and prints a line for each, in a form that the other side can read back. */
public final class TestRun implements TestExecutionListener {
  private static final Pattern LINE =
      Pattern.compile(
          "^(PASSED|FAILED|SKIPPED) +(\\S+) \\(\\d+ ms\\)(?:: (.*))?$", Pattern.MULTILINE);

  /** How a test ended. */
  public enum Verdict {
    PASSED,
    FAILED,
    SKIPPED
  }

  /** One test's end. Its name is {@code Class#method}, with the number of any invocation. */
  public record Result(Verdict verdict, String name, String reason) {}

  private final List<Result> results = new ArrayList<>();
  private long startNs;

  private TestRun() {}

  /** Runs the tests, one at a time. */
  public static List<Result> run(LauncherDiscoveryRequestBuilder tests) {
    TestRun run = new TestRun();
    tests.configurationParameter("junit.jupiter.execution.timeout.default", "10m");
    LauncherFactory.create().execute(tests.build(), run);
    return run.results;
  }

  /** Reads the results from what a run printed. */
  public static List<Result> parse(String output) {
    return LINE.matcher(output)
        .results()
        .map(
            line ->
                new Result(
                    Verdict.valueOf(line.group(1)),
                    line.group(2),
                    Optional.ofNullable(line.group(3)).orElse("")))
        .toList();
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    startNs = System.nanoTime();
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    startNs = System.nanoTime();
    report(Verdict.SKIPPED, test, reason);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    Throwable cause = result.getThrowable().orElse(null);
    if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      report(Verdict.SKIPPED, test, String.valueOf(cause));
    } else if (cause != null) {
      report(Verdict.FAILED, test, cause.toString());
      printIndented(cause);
    } else if (test.isTest()) {
      report(Verdict.PASSED, test, "");
    }
  }

  private void report(Verdict verdict, TestIdentifier test, String reason) {
    Result result = new Result(verdict, name(test), reason.lines().findFirst().orElse(""));
    results.add(result);
    System.out.printf(
        "%-7s %s (%d ms)%s%n",
        verdict,
        result.name(),
        (System.nanoTime() - startNs) / 1_000_000,
        reason.isEmpty() ? "" : ": " + result.reason());
  }

  private static String name(TestIdentifier test) {
    if (!(test.getSource().orElse(null) instanceof MethodSource method)) {
      return test.getDisplayName().replace(' ', '_');
    }
    String invocation = test.getUniqueIdObject().getLastSegment().getValue();
    return method.getJavaClass().getSimpleName()
        + "#"
        + method.getMethodName()
        + (invocation.startsWith("#") ? "[" + invocation.substring(1) + "]" : "");
  }

  private static void printIndented(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      System.out.print(cause.toString().indent(4));
      for (StackTraceElement frame : cause.getStackTrace()) {
        if (frame.getClassName().startsWith("dev.verbena")) {
          System.out.println("        at " + frame);
        }
      }
    }
  }
}
