package dev.verbena.interop.roce;

import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.SoftRoce;
import dev.verbena.testkit.conformance.DeviceConformance;
import java.net.InetAddress;
import java.util.Map;

/** The conformance suite, with the roce device here and a card in the guest. */
final class MixedConformance extends DeviceConformance {
  static final String EXCUSES =
      "verbena.conformance.only|different ports|cannot pass this|lacks SERVICE_IDS|would pin all 5 GiB|too slow to move 4 GiB";

  @Override
  protected String device() {
    return "roce";
  }

  @Override
  protected InetAddress address() {
    return InetAddress.ofLiteral(Lab.HOST);
  }

  @Override
  protected String farDevice() {
    return "ibverbs:rxe0";
  }

  @Override
  protected InetAddress farAddress() {
    return InetAddress.ofLiteral(Lab.GUEST);
  }

  @Override
  protected double timeoutScale() {
    return 1.5;
  }

  @Override
  protected double workScale() {
    return 0.02;
  }

  @Override
  protected boolean pinsMemory() {
    return true;
  }

  @Override
  protected Map<String, String> cannotPass() {
    return SoftRoce.FAULTS;
  }
}
