package dev.verbena.interop.lab;

import static org.junit.platform.engine.discovery.ClassNameFilter.includeClassNamePatterns;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectPackage;

import dev.verbena.interop.lab.TestRun.Result;
import dev.verbena.interop.lab.TestRun.Verdict;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the classes named {@code *InteropTest}, and succeeds only if every test ran and passed.
 * Several labs share the work: each takes the next part that no other has, by making a file of its
 * name in the directory {@code lab.claims}.
 */
public final class InteropSuite {
  /** The classes that take longest start first, so that the labs end together. */
  private static final List<String> LONGEST =
      List.of("CardInteropTest", "ConnectionsInteropTest", "BenchInteropTest", "UdaplInteropTest");

  /** In these classes each test is a part. Any other class is one. */
  private static final Set<String> SPLIT = Set.of("CardInteropTest");

  private InteropSuite() {}

  /** Takes the tests to run, each as {@code Class} or {@code Class#method}; by default, all. */
  public static void main(String[] names) throws IOException {
    for (String name : names) {
      if (parts(name).isEmpty()) {
        System.out.println("interop: there is no test named " + name);
        System.exit(2);
      }
    }
    List<String> parts = parts(names);
    List<Result> results = new ArrayList<>();
    for (String part : parts) {
      if (claim(part)) {
        List<Result> ran = TestRun.run(request(names).filters(only(part)));
        if (ran.isEmpty()) {
          throw new AssertionError("No test of " + part + " ran");
        }
        results.addAll(ran);
      }
    }
    long passed = results.stream().filter(result -> result.verdict() == Verdict.PASSED).count();
    System.out.printf("interop: %d of %d tests passed in this lab%n", passed, results.size());
    System.exit(!parts.isEmpty() && passed == results.size() ? 0 : 1);
  }

  /** Keeps the tests that are named by class, by method or by both; with no names, all. */
  public static PostDiscoveryFilter only(String... names) {
    return test ->
        FilterResult.includedIf(
            names.length == 0 || Stream.of(names).anyMatch(name -> matches(test, name)));
  }

  private static LauncherDiscoveryRequestBuilder request(String... names) {
    return LauncherDiscoveryRequestBuilder.request()
        .selectors(selectPackage("dev.verbena.interop"))
        .filters(includeClassNamePatterns(".*InteropTest"), only(names));
  }

  private static List<String> parts(String... names) {
    TestPlan plan = LauncherFactory.create().discover(request(names).build());
    return plan.getRoots().stream()
        .flatMap(root -> plan.getDescendants(root).stream())
        .flatMap(test -> test.getSource().stream())
        .flatMap(InteropSuite::part)
        .distinct()
        .sorted(Comparator.comparing(InteropSuite::rank))
        .toList();
  }

  /** The plan lacks the methods of a parameterized class, so a whole class counts by itself. */
  private static Stream<String> part(TestSource source) {
    return switch (source) {
      case ClassSource type when !SPLIT.contains(type.getJavaClass().getSimpleName()) ->
          Stream.of(type.getJavaClass().getSimpleName());
      case MethodSource test when SPLIT.contains(test.getJavaClass().getSimpleName()) ->
          Stream.of(test.getJavaClass().getSimpleName() + "#" + test.getMethodName());
      default -> Stream.empty();
    };
  }

  private static int rank(String part) {
    int index = LONGEST.indexOf(part.replaceFirst("#.*", ""));
    return index < 0 ? LONGEST.size() : index;
  }

  private static boolean claim(String part) throws IOException {
    try {
      Files.createFile(Path.of(System.getProperty("lab.claims"), part));
      return true;
    } catch (FileAlreadyExistsException _) {
      return false;
    }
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
