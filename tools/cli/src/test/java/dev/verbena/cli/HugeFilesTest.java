package dev.verbena.cli;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file with no end is refused in words, on a heap that could not hold much of it. */
final class HugeFilesTest {
  @ParameterizedTest
  @ValueSource(strings = {"dat providers --conf /dev/zero", "rreplay -c localhost -f /dev/zero"})
  void anEndlessFileIsRefusedByName(String line) throws Exception {
    try (Verbena command =
        Verbena.start(line, builder -> builder.environment().put("JDK_JAVA_OPTIONS", "-Xmx24m"))) {
      String error = command.expect(1).err();
      assertTrue(error.contains("/dev/zero") && !error.contains("OutOfMemory"), error);
    }
  }
}
