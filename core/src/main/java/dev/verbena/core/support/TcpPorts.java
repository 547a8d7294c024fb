package dev.verbena.core.support;

import dev.verbena.core.Device;
import dev.verbena.core.spi.AbstractDevice;

/** Which devices share TCP's ports. */
public final class TcpPorts {
  private TcpPorts() {}

  /** Returns whether a listener on the device keeps TCP from having the same port. */
  public static boolean areHeldBy(Device device) {
    return device instanceof AbstractDevice own && own.holdsTcpPorts();
  }
}
