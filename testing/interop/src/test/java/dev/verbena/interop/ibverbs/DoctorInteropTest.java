package dev.verbena.interop.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Takes away what a card needs, and reads what {@code doctor} and a command say. Each case has a
 * mount namespace of its own, as a container has, so nothing outside it changes.
 */
class DoctorInteropTest {
  private static final String AS_NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups";

  @Test
  void aMissingLibraryNamesThePackageAndLeavesTheOtherDevicesWorking() throws Exception {
    String hide = "mount --bind /dev/null $(realpath /usr/lib/*/libibverbs.so.1); exec";
    String report = Lab.host(isolated(hide, "doctor")).finish();
    assertSays(
        report, "libibverbs.so.1", "apt install libibverbs1", "container", "ok           shm");
    assertFailsSaying(Lab.host(isolated(hide, serve())), "libibverbs.so.1", "apt install");
  }

  @Test
  void aMissingCardSaysHowToGetOne() throws Exception {
    String hide = "mount -t tmpfs none /sys/class; exec";
    String[] words = {"no RDMA card", "rdma link add", "docker run --device"};
    assertFailsSaying(Lab.host(isolated(hide, doctor())), words);
    assertFailsSaying(Lab.host(isolated(hide, serve())), words);
  }

  @Test
  void aContainerWithoutTheDeviceFilesIsToldToPassThemIn() throws Exception {
    Lab.use(SoftDevice.RXE);
    assertFailsSaying(
        Lab.guest(isolated("mount -t tmpfs none /dev/infiniband; exec", doctor())),
        "/dev/infiniband/uverbs",
        "is missing",
        "docker run --device /dev/infiniband");
  }

  @Test
  void aUserWithoutPermissionIsToldTheFile() throws Exception {
    Lab.use(SoftDevice.RXE);
    assertFailsSaying(
        Lab.guest(isolated(deviceFiles("600") + AS_NOBODY, serve())),
        "may not read and write /dev/infiniband/uverbs",
        "chmod");
  }

  @Test
  void aLowLockedMemoryLimitIsNamed() throws Exception {
    Lab.use(SoftDevice.RXE);
    assertFailsSaying(
        Lab.guest(isolated("ulimit -l 32; " + deviceFiles("666") + AS_NOBODY, doctor())),
        "Cannot register 16384 bytes",
        "locked-memory limit is 32768 bytes",
        "ulimit -l",
        "--ulimit memlock");
  }

  @Test
  void aWorkingCardPassesTheTrial() throws Exception {
    Lab.use(SoftDevice.RXE);
    assertSays(Lab.guest(Lab.verbena(doctor())).finish(), "ok           ibverbs:rxe0");
  }

  /** Puts copies of the device files, with another mode, in the place of the real ones. */
  private static String deviceFiles(String mode) {
    return "mount -t tmpfs none /mnt; cp -a /dev/infiniband/* /mnt; chmod "
        + mode
        + " /mnt/*; mount --bind /mnt /dev/infiniband; exec ";
  }

  private static String[] doctor() {
    return new String[] {"doctor", "--device", "ibverbs"};
  }

  private static String[] serve() {
    return new String[] {"rping", "--device", "ibverbs", "-s", "-a", Lab.GUEST};
  }

  private static String[] isolated(String preparation, String... arguments) {
    return Lab.join(
        List.of("unshare", "--mount", "sh", "-ec", preparation + " \"$@\"", "sh"),
        Lab.verbena(arguments));
  }

  private static void assertFailsSaying(Program program, String... words) throws Exception {
    try (program) {
      assertEquals(1, program.awaitExit(), program::output);
      assertSays(program.output(), words);
    }
  }

  private static void assertSays(String output, String... words) {
    for (String word : words) {
      assertTrue(output.contains(word), () -> "No '" + word + "' in:\n" + output);
    }
  }
}
