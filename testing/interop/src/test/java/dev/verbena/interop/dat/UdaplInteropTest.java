package dev.verbena.interop.dat;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.interop.lab.Capture;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** dtest and dtestx, against those of Debian's dapl2-utils with the cma provider. */
class UdaplInteropTest {
  private static final String ENTRY =
      "lab u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 \"%s 0\" \"\"";

  /** Stops uDAPL's end for longer than any of its sleeps, once it has had the immediate data. */
  private static final String PAUSING =
      "stdbuf -oL %s >/run/dtestx.out 2>&1 & pid=$!;"
          + " until grep -qs 'received immed' /run/dtestx.out; do kill -0 $pid || exit; sleep 0.1; done;"
          + " kill -STOP $pid; sleep 4; kill -CONT $pid; wait $pid; status=$?;"
          + " cat /run/dtestx.out; rm /run/dtestx.out; exit $status";

  @TempDir static Path folder;

  @BeforeAll
  static void prepare() throws Exception {
    Lab.use(SoftDevice.RXE);
    Files.writeString(folder.resolve("dat.conf"), ENTRY.formatted("br0"));
    Lab.guestShell("echo '" + ENTRY.formatted("eth0") + "' >/run/dat.conf").finish();
  }

  @Test
  void dtestOnRoceInBothRoles() throws Exception {
    bothRoles("dtest -b 4096", "exec %s", Lab.HOST, UdaplInteropTest::onRoce);
  }

  @Test
  void dtestxOnRoceInBothRolesOutlastsAPauseOfUdapls() throws Exception {
    bothRoles("dtestx", PAUSING, Lab.HOST, UdaplInteropTest::onRoce);
  }

  @Test
  void dtestxOnACardInBothRoles() throws Exception {
    bothRoles(
        "dtestx",
        "exec %s",
        Lab.GUEST,
        line -> Lab.guest(Lab.verbena((line + " --conf /run/dat.conf").split(" "))));
  }

  @Test
  void debiansRegistryListsWhole() throws Exception {
    Path file =
        Stream.of("/etc/dat.conf", "/etc/rdma/dat.conf", "/etc/dat/dat.conf")
            .map(Path::of)
            .filter(Files::exists)
            .findFirst()
            .orElseThrow();
    List<String> names =
        Files.readAllLines(file).stream()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .map(line -> line.replaceFirst(" .*", ""))
            .toList();
    assertTrue(names.size() > 20);
    assertEquals(
        names,
        Lab.verbenaHere("dat providers --conf " + file)
            .finish()
            .lines()
            .skip(2)
            .map(line -> line.replaceFirst(" .*", ""))
            .toList());
  }

  private static Program onRoce(String line) {
    return Lab.verbenaHere(line + " --device roce --conf " + folder.resolve("dat.conf"));
  }

  /** The script runs uDAPL's end, whose command line takes the place of its %s. */
  private static void bothRoles(
      String test, String script, String own, Function<String, Program> verbena)
      throws InterruptedException {
    String line = test + " -P lab";
    String udapl = "export DAT_OVERRIDE=/run/dat.conf; " + script;
    try (Program server = Lab.guestShell(udapl.formatted(line))) {
      Lab.guestShell("until ss -ltn | grep -q :15828; do sleep 0.2; done").finish();
      Capture.assertShows(verbena.apply(line + " -h " + Lab.GUEST).finish(), "PASSED");
      Capture.assertShows(server.finish(), "PASSED");
    }
    try (Program server = verbena.apply(line)) {
      server.awaitOutput("listening");
      Capture.assertShows(Lab.guestShell(udapl.formatted(line + " -h " + own)).finish(), "PASSED");
      Capture.assertShows(server.finish(), "PASSED");
    }
  }
}
