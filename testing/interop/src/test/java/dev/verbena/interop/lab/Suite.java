package dev.verbena.interop.lab;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.verbena.interop.lab.TestRun.Result;
import dev.verbena.interop.lab.TestRun.Verdict;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** Runs a class of tests in another JVM, such as one in the guest, where the cards are. */
public final class Suite {
  private static final Duration PATIENCE = Duration.ofMinutes(9);

  private Suite() {}

  /** Runs the class from outside, and returns how each of its tests ended. */
  public static List<Result> run(Class<?> tests, Function<String[], Program> where)
      throws InterruptedException {
    // The JVMs that the tests start get these options too.
    List<String> environment = List.of("env", "JAVA_TOOL_OPTIONS=" + Lab.QUICK_START);
    try (Program suite =
        where.apply(Lab.join(environment, Lab.java(Suite.class.getName(), tests.getName())))) {
      int status = suite.awaitExit(PATIENCE);
      System.out.print(suite.output().indent(4));
      assertEquals(0, status, "the exit status of the suite's JVM");
      return TestRun.parse(suite.output());
    }
  }

  /**
   * Fails unless so many tests passed, none failed, and each skip's reason is among the excuses.
   */
  public static void assertPassed(int least, String excuses, List<Result> results) {
    List<Result> others =
        results.stream().filter(each -> each.verdict() != Verdict.PASSED).toList();
    assertEquals(
        List.of(),
        others.stream()
            .filter(
                each ->
                    each.verdict() == Verdict.FAILED
                        || !each.reason().matches(".*(" + excuses + ").*"))
            .toList());
    int passed = results.size() - others.size();
    assertTrue(passed >= least, () -> "Only " + passed + " tests passed");
  }

  /** Takes the class, and optionally the names of some of its tests. */
  public static void main(String[] arguments) {
    TestRun.run(
        LauncherDiscoveryRequestBuilder.request()
            .selectors(selectClass(arguments[0]))
            .filters(InteropSuite.only(Arrays.copyOfRange(arguments, 1, arguments.length))));
    System.exit(0);
  }
}
