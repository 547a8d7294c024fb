package dev.verbena.interop.rds;

import dev.verbena.interop.lab.Lab;
import dev.verbena.rds.RdsNode;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Only the lower address's connection is kept, so this end is tried below and above the guest. */
@ParameterizedClass
@ValueSource(strings = {"10.77.0.2", "10.77.0.100"})
class RdsTcpInteropTest extends KernelChecks {
  RdsTcpInteropTest(String host) {
    super("tcp", host);
  }

  @BeforeAll
  static void prepare() throws InterruptedException {
    Lab.host("ip", "address", "replace", "10.77.0.100/24", "dev", "br0").finish();
    Lab.guestShell("modprobe rds_tcp").finish();
  }

  /** Setting the size of its buffers makes the kernel reset every connection. */
  @Override
  void resetAtKernel(RdsNode node) throws InterruptedException {
    Lab.guestShell("echo 262144 > /proc/sys/net/rds/tcp/rds_tcp_sndbuf").finish();
  }
}
