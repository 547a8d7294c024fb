package dev.verbena.interop.ibverbs;

import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Lab.SoftDevice;
import dev.verbena.interop.lab.Rping;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RpingInteropTest {
  @ParameterizedTest
  @EnumSource
  void verbenaOnACardPingsLinuxAndIsPinged(SoftDevice device) throws Exception {
    Lab.use(device);
    Rping rping = new Rping(Lab::guest, "--device ibverbs", 10);
    rping.verbenaPingsLinux(Lab.GUEST);
    rping.linuxPingsVerbena(Lab.GUEST);
  }
}
