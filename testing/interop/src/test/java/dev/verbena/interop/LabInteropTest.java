package dev.verbena.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks the lab with no verbena in it, so that its faults are not taken for the product's. */
class LabInteropTest {
  @Test
  void aGuestsOutputAndStatusComeBack() throws Exception {
    try (Program program = Lab.guest("sh", "-c", "echo 'a  b'; printf c >&2; exit 3")) {
      assertEquals(3, program.awaitExit());
      assertEquals("a  b\nc", program.output());
    }
  }

  @Test
  void closingAProgramStopsItInTheGuest() throws Exception {
    String pid;
    try (Program program = Lab.guest("sh", "-c", "echo pid $$; exec sleep 800")) {
      pid = program.awaitOutput("pid (\\d+)\n").group(1);
    }
    Lab.guest("sh", "-c", "while [ -d /proc/" + pid + " ]; do sleep 0.2; done").finish();
  }

  @ParameterizedTest
  @EnumSource
  void linuxTalksToItself(SoftDevice device) throws Exception {
    Lab.use(device);
    try (Program server =
        Lab.guest("rping", "-s", "-a", Lab.GUEST, "-p", "7170", "-C", "2", "-V")) {
      Lab.awaitGuestListener(7170);
      String client =
          Lab.guest("rping", "-c", "-a", Lab.GUEST, "-p", "7170", "-C", "2", "-V", "-v").finish();
      assertTrue(client.contains("rdma-ping-1"), client);
      server.finish();
    }
  }
}
