package dev.verbena.interop.rds;

import dev.verbena.interop.lab.Capture;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import dev.verbena.rds.RdsNode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The roce device against the kernel's RDS on Soft-RoCE. */
class RdsRdmaInteropTest extends KernelChecks {
  RdsRdmaInteropTest() {
    super("rdma", Lab.HOST);
  }

  @BeforeAll
  static void prepare() throws InterruptedException {
    Lab.use(SoftDevice.RXE);
    Lab.guestShell("modprobe rds_rdma").finish();
  }

  /** The kernel would go on calling this address, and disturb the tests that follow. */
  @AfterAll
  static void unload() throws InterruptedException {
    Lab.guestShell("rmmod rds_rdma").finish();
  }

  /** The kernel has no switch for it on this carrier. */
  @Override
  void resetAtKernel(RdsNode node) {
    node.reset(guest(0).getAddress());
  }

  @Test
  void verbenaReadsByTheKernelsCookie() throws Exception {
    try (Program server = Lab.verbenaHere("rds-sample --rdma --device roce -s " + Lab.HOST)) {
      server.awaitOutput("listening");
      kernel("sample_client").finish();
      Capture.assertShows(server.finish(), "xyz{|}~");
    }
  }

  @Test
  void theKernelReadsByVerbenasCookie() throws Exception {
    try (Program server = started("sample_server")) {
      Lab.verbenaHere("rds-sample --rdma --device roce -s " + Lab.GUEST + " -c " + Lab.HOST)
          .finish();
      Capture.assertShows(server.finish(), "done");
    }
  }
}
