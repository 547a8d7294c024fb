package dev.verbena.roce.datagram;

import dev.verbena.core.Counter;
import dev.verbena.core.spi.AbstractAdvertisement;
import dev.verbena.core.spi.DatagramSetup;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.Path;
import dev.verbena.linux.Errno;
import dev.verbena.linux.Multicast;
import dev.verbena.linux.Watchlist;
import dev.verbena.roce.datagram.MulticastGroups.Subscription;
import dev.verbena.roce.datagram.SidrMessages.Service;
import dev.verbena.roce.port.Endpoint;
import dev.verbena.roce.port.Port;
import dev.verbena.roce.port.Ports;
import dev.verbena.roce.port.Routes;
import dev.verbena.roce.port.Settings;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import dev.verbena.soft.LocalAddresses;
import dev.verbena.soft.ReceiveSlot;
import dev.verbena.soft.SoftDatagramEndpoint;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The roce device's unreliable datagram queue pair. */
public final class RoceDatagramEndpoint extends SoftDatagramEndpoint {
  private final Ports ports;
  private final Watchlist sockets;
  private final int udpPort;
  private final int maxMessage;
  private final PortBinding dataPort;
  private final Port port;
  private final SidrService directory;
  private final DatagramReceiver delivery;
  private final DatagramSender transmitter;
  private final int number;

  // Guarded by the lock.
  private @Nullable MulticastGroups groups;
  private boolean polled;

  private RoceDatagramEndpoint(
      DatagramSetup setup, Ports ports, Watchlist sockets, Settings settings) {
    super(setup);
    this.ports = ports;
    this.sockets = sockets;
    udpPort = settings.udpPort();
    maxMessage = Math.min(settings.mtu(), Routes.mtu(setup.address()));
    dataPort = PortBinding.at(setup.address(), ports);
    port = dataPort.port();
    directory = SidrService.of(port);
    delivery = new DatagramReceiver(this, setup.options().queueKey());
    transmitter = new DatagramSender(this, port, setup.options());
    number = dataPort.admit(new Arrivals());
  }

  /** Makes an endpoint that is ready to send and receive. */
  public static RoceDatagramEndpoint open(
      DatagramSetup setup, Ports ports, Watchlist sockets, Settings settings) {
    RoceDatagramEndpoint endpoint = new RoceDatagramEndpoint(setup, ports, sockets, settings);
    endpoint.start();
    return endpoint;
  }

  @Override
  public int number() {
    return number;
  }

  @Override
  public int maxMessage() {
    return maxMessage;
  }

  @Override
  protected AddressHandle pathTo(InetAddress host) {
    RouteCheck.checkHost(address(), host);
    return new AddressHandle(
        new UdpAddress(host, udpPort), LocalAddresses.contains(host), () -> {});
  }

  @Override
  protected Found find(InetSocketAddress service) throws InterruptedException {
    AddressHandle handle = pathTo(service.getAddress());
    dataPort.requireAnswersFrom(handle.address());
    Service found = directory.find(this, service, handle.address());
    return new Found(handle, found.queuePair(), found.queueKey());
  }

  @Override
  protected AbstractAdvertisement createAdvertisement(int wanted) {
    dataPort.requireStandardPort();
    int chosen = directory.advertise(wanted, new Service(number, options().queueKey()));
    return new AbstractAdvertisement(this, chosen) {
      @Override
      protected void release() {
        directory.withdraw(chosen);
      }
    };
  }

  @Override
  protected Path joinGroup(InetAddress group, boolean sendOnly) {
    int link = RouteCheck.linkTo(address(), group);
    UdpAddress to = new UdpAddress(group, udpPort);
    enter();
    try {
      if (hasEnded()) {
        throw failure().orElseGet(() -> Failures.closed("datagram endpoint"));
      }
      Errno.check(Multicast.sendOn(port.socket(), address(), link), "pick a link for multicast");
      if (sendOnly) {
        return new AddressHandle(to, false, () -> {});
      }
      if (groups == null) {
        groups =
            new MulticastGroups(this, delivery, port.address(), ports, sockets, this::onGroups);
      }
      MulticastGroups all = groups;
      Subscription joined = all.add(new InetSocketAddress(group, udpPort), link);
      return new AddressHandle(to, false, () -> leaveGroup(all, joined));
    } finally {
      leave();
    }
  }

  @Override
  protected void gather() {
    port.poll();
  }

  @Override
  protected void transmit() {
    transmitter.transmit();
  }

  @Override
  protected boolean progress() {
    return groups != null && groups.progress();
  }

  @Override
  protected boolean watch() {
    polled = false;
    dataPort.setPolling(false);
    return groups == null || groups.watch();
  }

  @Override
  protected void unwatch() {
    polled = true;
    dataPort.setPolling(true);
  }

  @Override
  protected void shutDown() {
    port.remove(number);
    dataPort.setPolling(false);
    if (groups != null) {
      groups.close();
      groups = null;
    }
  }

  @Override
  protected void released() {
    directory.cancel(this);
    dataPort.release();
  }

  /** A watch ends only once it has cost a wake-up, so a short poll makes no system call for it. */
  private void onGroups() {
    enter();
    try {
      if (groups != null && polled) {
        groups.unwatch();
      } else {
        progress();
      }
    } finally {
      leave();
    }
  }

  private void leaveGroup(MulticastGroups all, Subscription joined) {
    enter();
    try {
      if (!hasEnded()) {
        all.remove(joined);
      }
    } finally {
      leave();
    }
  }

  /** Takes what is sent to this endpoint alone. The port is shared, so nothing can wait in it. */
  private final class Arrivals implements Endpoint {
    @Override
    public void beginBurst() {
      enter();
    }

    @Override
    public boolean receive(Packet packet, UdpAddress from) {
      if (!isRunning() || !delivery.admits(packet)) {
        return false;
      }
      ReceiveSlot receive = receives().current();
      if (receive == null) {
        counters().add(Counter.RECEIVER_NOT_READY, 1);
        return true;
      }
      return delivery.deliver(port.reader(), receive);
    }

    @Override
    public void endBurst() {
      leave();
    }
  }
}
