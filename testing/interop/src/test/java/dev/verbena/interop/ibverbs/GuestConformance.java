package dev.verbena.interop.ibverbs;

import dev.verbena.interop.lab.Lab;
import dev.verbena.testkit.conformance.DeviceConformance;
import java.net.InetAddress;

/** The conformance suite on a software card in the guest, which talks to its own address. */
abstract class GuestConformance extends DeviceConformance {
  @Override
  protected InetAddress address() {
    return InetAddress.ofLiteral(Lab.GUEST);
  }

  @Override
  protected double timeoutScale() {
    return 3;
  }

  @Override
  protected double workScale() {
    return 0.02;
  }

  @Override
  protected boolean pinsMemory() {
    return true;
  }
}
