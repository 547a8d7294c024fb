package dev.verbena.interop.ibverbs;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs the comparison that the docs give to owners of cards. Its figures mean nothing here. */
class BenchInteropTest {
  @Test
  void benchRunsBesidePerftest() throws Exception {
    Lab.use(SoftDevice.RXE);
    try (Program server = compare("-s")) {
      server.awaitOutput("listening");
      String table = compare("-c").finish();
      server.finish();
      for (String peer : List.of("ib_send_lat", "ib_read_bw")) {
        String figures = " +[0-9]+\\.[0-9]+".repeat(3);
        assertTrue(Pattern.compile(peer + figures + "\n").matcher(table).find(), table);
      }
    }
  }

  private static Program compare(String role) {
    return Lab.guest(
        "env",
        "VERBENA=" + String.join(" ", Lab.verbena()),
        "ITERATIONS=20",
        "tools/benchmarks/card",
        role,
        Lab.GUEST);
  }
}
