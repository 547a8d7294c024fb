package dev.verbena.interop.lab;

import static org.junit.platform.engine.discovery.ClassNameFilter.includeClassNamePatterns;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectPackage;

import dev.verbena.interop.lab.TestRun.Result;
import dev.verbena.interop.lab.TestRun.Verdict;
import java.util.List;
import java.util.stream.Stream;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** Runs the classes named {@code *InteropTest}, and succeeds only if every test ran and passed. */
public final class InteropSuite {
  private InteropSuite() {}

  /** Takes the tests to run, each as {@code Class} or {@code Class#method}; by default, all. */
  public static void main(String[] names) {
    List<Result> results =
        TestRun.run(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectPackage("dev.verbena"))
                .filters(includeClassNamePatterns(".*InteropTest"), only(names)));
    long passed = results.stream().filter(result -> result.verdict() == Verdict.PASSED).count();
    System.out.printf("interop: %d of %d tests passed%n", passed, results.size());
    System.exit(passed > 0 && passed == results.size() ? 0 : 1);
  }

  /** Keeps the tests that are named by class, by method or by both; with no names, all. */
  public static PostDiscoveryFilter only(String... names) {
    return test ->
        FilterResult.includedIf(
            (Stream.of(names).allMatch(name -> name.startsWith("-"))
                    || Stream.of(names).anyMatch(name -> matches(test, name)))
                && !(test.getSource().orElse(null) instanceof MethodSource
                    && Stream.of(names)
                        .anyMatch(
                            name -> name.startsWith("-") && matches(test, name.substring(1)))));
  }

  private static boolean matches(TestDescriptor test, String name) {
    if (!(test.getSource().orElse(null) instanceof MethodSource method)) {
      return true;
    }
    String type = method.getJavaClass().getSimpleName();
    return List.of(type, method.getMethodName(), type + "#" + method.getMethodName())
        .contains(name);
  }
}
