package dev.verbena.testkit.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.fail;

import org.junit.jupiter.api.Test;

/** A far end in another JVM must not be able to hide a failure. */
final class ChildHostTest {
  @Test
  void resultsFailuresAndDeathAllReachTheTest() throws Exception {
    try (ChildHost child = new ChildHost().started()) {
      Host.Job<Long> pid =
          _ -> {
            System.out.print(" ");
            return ProcessHandle.current().pid();
          };
      long first = child.execute(pid);
      assertNotEquals(ProcessHandle.current().pid(), first);
      Topic.assertMentions(
          "over there",
          assertThrows(AssertionError.class, () -> child.execute(_ -> fail("over there"))));
      assertEquals(first, child.started().execute(pid));

      Host.Job<Boolean> crash =
          _ -> {
            Runtime.getRuntime().halt(3);
            return true;
          };
      Topic.assertMentions(
          "status 3", assertThrows(AssertionError.class, () -> child.execute(crash)));
      assertNotEquals(first, child.started().execute(pid));
    }
  }
}
