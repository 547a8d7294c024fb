package dev.verbena.sdp.stream;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

final class WarningsTest {
  @Test
  void eachSubjectHasOneWarningAMinute() {
    Warnings warnings = new Warnings();
    assertTrue(warnings.isDue("one", 0));
    assertTrue(warnings.isDue("other", SECONDS.toNanos(30)));
    assertFalse(warnings.isDue("one", SECONDS.toNanos(59)));
    assertTrue(warnings.isDue("one", SECONDS.toNanos(60)));
    assertFalse(warnings.isDue("other", SECONDS.toNanos(60)));
  }
}
