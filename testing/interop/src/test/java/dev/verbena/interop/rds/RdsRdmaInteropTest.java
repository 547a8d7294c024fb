package dev.verbena.interop.rds;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbena.interop.lab.Capture;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Program;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsSocket;
import java.nio.ByteBuffer;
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
  void aTypeOfServiceIsAgreedWhicheverEndCalls() throws Exception {
    try (RdsNode node = node(32)) {
      kernel("typed_ping").finish();
      assertEquals(1, node.status().getPeers().size());
    }
    try (RdsNode node = node(64)) {
      RdsSocket socket = node.bind(0);
      socket.send(ByteBuffer.allocate(0), guest(0));
      assertEquals(0, take(socket).remaining());
    } finally {
      // The kernel would go on calling with both types.
      Lab.guestShell("rmmod rds_rdma && modprobe rds_rdma").finish();
    }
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
