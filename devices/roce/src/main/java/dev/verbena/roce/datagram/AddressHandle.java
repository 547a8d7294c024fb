package dev.verbena.roce.datagram;

import dev.verbena.core.spi.Path;
import dev.verbena.roce.wire.UdpAddress;

/**
 * The roce device's address handle.
 *
 * @param address a host or a group, with the standard UDP port
 * @param onThisHost whether it is an address of this host, where endpoints may have other ports
 */
record AddressHandle(UdpAddress address, boolean onThisHost, Runnable whenFreed) implements Path {
  @Override
  public void free() {
    whenFreed.run();
  }
}
