package dev.verbena.interop.ibverbs;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code verbena rping} on a card, against Linux's own. Both ends check the data. */
class RpingInteropTest {
  @ParameterizedTest
  @EnumSource
  void verbenaPingsLinux(SoftDevice device) throws Exception {
    Lab.use(device);
    try (Program server = Lab.guest(linux("-s", 7171))) {
      Lab.awaitGuestListener(7171);
      assertLastPingShown(Lab.guest(verbena("-c", 7171)).finish());
      assertLastPingShown(server.finish());
    }
  }

  @ParameterizedTest
  @EnumSource
  void linuxPingsVerbena(SoftDevice device) throws Exception {
    Lab.use(device);
    try (Program server = Lab.guest(verbena("-s", 7172))) {
      server.awaitOutput("listening");
      assertLastPingShown(Lab.guest(linux("-c", 7172)).finish());
      assertLastPingShown(server.finish());
    }
  }

  private static void assertLastPingShown(String output) {
    assertTrue(output.contains("ping data: rdma-ping-9: "), output);
  }

  private static String[] verbena(String role, int port) {
    return Lab.verbena(Lab.join(List.of("rping", "--device", "ibverbs"), flags(role, port)));
  }

  private static String[] linux(String role, int port) {
    return Lab.join(List.of("rping"), flags(role, port));
  }

  /** The size takes two packets. */
  private static String[] flags(String role, int port) {
    return (role + " -a " + Lab.GUEST + " -p " + port + " -C 10 -S 5000 -V -v").split(" ");
  }
}
