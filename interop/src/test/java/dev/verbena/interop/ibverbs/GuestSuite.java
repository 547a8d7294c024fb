package dev.verbena.interop.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.verbena.interop.lab.InteropSuite;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Program;
import dev.verbena.interop.lab.TestRun;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** Runs a class of tests in the guest, where the cards are. */
final class GuestSuite {
  private static final Duration PATIENCE = Duration.ofMinutes(9);

  private GuestSuite() {}

  /** Runs the class from outside, and returns how each of its tests ended. */
  static List<TestRun.Result> run(Class<?> tests) throws InterruptedException {
    try (Program suite = Lab.guest(Lab.java(GuestSuite.class.getName(), tests.getName()))) {
      int status = suite.awaitExit(PATIENCE);
      System.out.print(suite.output().indent(4));
      assertEquals(0, status, "the exit status of the guest's JVM");
      return TestRun.parse(suite.output());
    }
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
