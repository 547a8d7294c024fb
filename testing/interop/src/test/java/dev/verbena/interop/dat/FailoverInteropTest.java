package dev.verbena.interop.dat;

import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Suite;
import org.junit.jupiter.api.Test;

class FailoverInteropTest {
  @Test
  void linksGoDownInTheGuest() throws Exception {
    Lab.use(SoftDevice.RXE);
    Suite.assertPassed(2, "(?!)", Suite.run(FailoverChecks.class, Lab::guest));
  }
}
