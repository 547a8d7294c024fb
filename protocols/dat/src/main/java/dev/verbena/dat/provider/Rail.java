package dev.verbena.dat.provider;

import dev.verbena.core.Device;
import java.net.InetAddress;

/** One of an adapter's interfaces. */
final class Rail {
  final String name;
  final InetAddress address;
  final Device device;

  /** The device's place among the adapter's. Zones and regions have one part for each device. */
  final int deviceIndex;

  /** Guarded by the adapter's lock. */
  boolean up;

  Rail(Network.Route route, Device device, int deviceIndex) {
    name = route.name();
    address = route.address();
    this.device = device;
    this.deviceIndex = deviceIndex;
  }
}
