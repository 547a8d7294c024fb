package dev.verbena.dat.conf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbena.harness.Fuzzer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** No file makes the parser throw, and no line changes how a later one is read. */
public final class FuzzTest {
  private static final String GOOD = "a u2.0 threadsafe default b c \"d \\\" e\" \"\" # f";

  @Test
  void files() throws Exception {
    Fuzzer.run(FuzzTest.class, 30_000, 72, List.of(GOOD.getBytes(UTF_8)));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    ConfFile joined = ConfFile.parse(new String(input, UTF_8) + "\n" + GOOD);
    assertEquals("d \" e", joined.entries().getLast().iaParams());
  }
}
