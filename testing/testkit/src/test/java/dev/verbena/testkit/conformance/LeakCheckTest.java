package dev.verbena.testkit.conformance;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

final class LeakCheckTest {
  private static final Duration BRIEF = Duration.ofMillis(10);

  @Test
  void oneSelectorMayOutliveATestButNotTheSuite() throws Exception {
    assumeTrue(Files.isDirectory(Path.of("/proc/self")), "There is no /proc");
    Selector.open().close();
    LeakCheck first = LeakCheck.begin();
    try (Selector _ = Selector.open()) {
      first.end(BRIEF);
      LeakCheck second = LeakCheck.begin();
      try (Selector _ = Selector.open()) {
        Topic.assertMentions(
            "eventpoll]=1", assertThrows(AssertionError.class, () -> second.end(BRIEF)));
      }
      Topic.assertMentions(
          "eventpoll]=1", assertThrows(AssertionError.class, () -> LeakCheck.finish(BRIEF)));
    }
  }
}
