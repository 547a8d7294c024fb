package dev.verbena.roce;

import dev.verbena.core.Capability;
import dev.verbena.core.Counter;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.AbstractConnection;
import dev.verbena.core.spi.AbstractDatagramEndpoint;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.DatagramSetup;
import dev.verbena.roce.datagram.RoceDatagramEndpoint;
import dev.verbena.roce.port.Ports;
import dev.verbena.roce.port.Settings;
import dev.verbena.roce.port.Sockets;
import dev.verbena.soft.SoftDevice;
import java.net.InetSocketAddress;

/** The RoCEv2 device. */
public final class RoceDevice extends SoftDevice {
  public static final String NAME = "roce";

  private final Sockets sockets;
  private final Settings settings;
  private final Ports ports;

  RoceDevice(Sockets sockets, Settings settings) {
    // No biased locks: whichever thread reads a port enters all of its queue pairs.
    super(NAME, sockets, null);
    this.sockets = sockets;
    this.settings = settings;
    ports = new Ports(sockets, settings);
  }

  public Sockets sockets() {
    return sockets;
  }

  public Settings settings() {
    return settings;
  }

  public Ports ports() {
    return ports;
  }

  @Override
  public boolean supports(Capability capability) {
    return capability == Capability.DATAGRAMS || capability == Capability.MULTICAST;
  }

  @Override
  protected long ownCount(Counter counter) {
    return counter == Counter.PACKETS_DROPPED ? ports.dropped() : 0;
  }

  @Override
  protected AbstractConnection createConnection(ConnectionSetup setup) {
    throw noConnections();
  }

  @Override
  protected AbstractDatagramEndpoint createDatagramEndpoint(DatagramSetup setup) {
    return RoceDatagramEndpoint.open(setup, ports, sockets, settings);
  }

  @Override
  protected AbstractListener createListener(InetSocketAddress address, ListenOptions options) {
    throw noConnections();
  }

  @Override
  protected void releaseDevice() {
    ports.close();
    super.releaseDevice();
  }

  private static RdmaException noConnections() {
    return new RdmaException(
        Reason.UNSUPPORTED, "The roce device has no connections", "Use the iwarp device.");
  }
}
