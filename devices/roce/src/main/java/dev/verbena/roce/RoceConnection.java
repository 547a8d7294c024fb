package dev.verbena.roce;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.AbstractConnectionRequest;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.Failures;
import dev.verbena.linux.Errno;
import dev.verbena.roce.cm.Exchange;
import dev.verbena.roce.cm.Rejection;
import dev.verbena.roce.port.Endpoint;
import dev.verbena.roce.port.Port;
import dev.verbena.roce.port.PortLease;
import dev.verbena.roce.port.Sender;
import dev.verbena.roce.rc.RcParameters;
import dev.verbena.roce.rc.RcTransport;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Timer;
import dev.verbena.soft.DeviceSleeper;
import dev.verbena.soft.SoftConnection;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Joins a {@link RcTransport} to its port, its clock and whichever thread runs it. */
@SuppressWarnings("NullAway.Init") // The hooks run only once setup has set what they use.
final class RoceConnection extends SoftConnection implements Endpoint {
  private final RoceDevice device;
  private final Timer alarm;

  /** Read without the lock. */
  private volatile @Nullable Port port;

  private PortLease lease;
  private int queuePair;
  private @Nullable Handshake setup;
  private RcTransport link;
  private Sender sender;
  private UdpAddress peer;
  private int peerQueuePair;
  private boolean linked;
  private boolean peerIsVerbena;
  private boolean polled;
  private long burstNs;

  /** Whether work came since the last {@link #progress}. */
  private boolean heard;

  RoceConnection(RoceDevice device, ConnectionSetup setup) {
    super(setup);
    this.device = device;
    alarm = new Timer(device.loop(), this::wake);
  }

  int udpPort() {
    return lease.port().address().port();
  }

  int queuePair() {
    return queuePair;
  }

  /** Runs a step under the lock, unless the connection has ended. */
  void ifLive(Runnable step) {
    enter();
    try {
      if (!hasEnded()) {
        step.run();
      }
    } finally {
      leave();
    }
  }

  void start(
      RcParameters parameters,
      int trafficClass,
      UdpAddress peer,
      InetSocketAddress local,
      byte[] privateData,
      Exchange exchange) {
    this.peer = peer;
    peerQueuePair = parameters.peerQueuePair();
    peerIsVerbena = parameters.peerIsVerbena();
    sender =
        lease
            .port()
            .newSender()
            .to(peer)
            .ipFields(0, trafficClass)
            .statesIpId(peerIsVerbena && !peer.isIpv6());
    long peerTimeoutNs = TimeUnit.NANOSECONDS.convert(options().peerTimeout());
    PauseDetector detector =
        peerIsVerbena ? new PauseDetector(exchange, device.loop(), peerTimeoutNs) : null;
    link =
        new RcTransport(this, parameters, sender, device.reorderBytes, detector, EventLoop.nowNs());
    linked = true;
    run(local, privateData);
  }

  void peerLeft(byte[] privateData) {
    if (linked) {
      link.peerLeft(privateData, EventLoop.nowNs());
    } else {
      terminate(null);
    }
  }

  @Override
  protected void startConnect(InetSocketAddress address) {
    Route route = Route.find(device, options(), address);
    ifLive(() -> attach(route.dataPort(), route.source()).call(route, route.mtu()));
  }

  @Override
  protected void startAccept(AbstractConnectionRequest accepted) {
    RoceRequest request = (RoceRequest) accepted;
    try {
      ifLive(() -> attach(request.call.dataPort(), request.localAddress()).accept(request));
    } finally {
      // This does nothing to a request that was accepted.
      request.call.exchange().reject(Rejection.because(Rejection.NO_RESOURCES));
    }
  }

  @Override
  public void beginBurst() {
    enter();
    burstNs = EventLoop.nowNs();
  }

  @Override
  public boolean receive(Packet packet, UdpAddress from) {
    if (packet.has(Opcode.UNRELIABLE)) {
      return false;
    } else if (!linked && setup != null) {
      setup.confirmBy(from);
    }
    if (!isRunning()
        || !from.isSameHost(peer)
        || lease.port().replyPort(from) != peer.port()
        || (peerIsVerbena && !packet.crcIsExact())) {
      return false;
    }
    heard |= link.receive(packet, burstNs);
    return true;
  }

  @Override
  public void endBurst() {
    try {
      if (isRunning()) {
        link.answer(burstNs, polled);
        // More one-sided work is likely, and the event loop finds it sooner by spinning.
        if (heard && !polled && !sends().hasCompletions() && !receives().hasCompletions()) {
          wake();
        }
      }
    } finally {
      flushAndLeave();
    }
  }

  @Override
  public void bounced(UdpAddress to, ByteBuffer quoted) {
    ifLive(
        () -> {
          if (linked && to.isSame(peer) && (quoted.getInt(4) & Packet.MASK_24) == peerQueuePair) {
            terminate(
                Failures.peerLost(remoteAddress(), "its process ended without disconnecting"));
          }
        });
  }

  @Override
  protected void gather() {
    Port open = port;
    if (open != null) {
      open.poll();
    }
  }

  @Override
  protected void transmit() {
    try {
      link.transmit(EventLoop.nowNs());
    } finally {
      flush();
    }
  }

  @Override
  protected boolean progress() {
    boolean worked = heard;
    heard = false;
    try {
      return link.progress(EventLoop.nowNs()) || worked;
    } finally {
      flush();
    }
  }

  @Override
  protected boolean watch(@Nullable DeviceSleeper sleeper) {
    stopPolling();
    alarm.fireBy(link.dueNs());
    return !link.hasWork();
  }

  @Override
  protected void unwatch() {
    if (!polled) {
      polled = true;
      lease.beginPolling();
    }
  }

  @Override
  protected void shutDown(@Nullable RdmaException cause) {
    if (setup == null) {
      return;
    }
    port = null;
    alarm.cancel();
    stopPolling();
    lease.port().remove(queuePair);
    byte[] lastAck = new byte[0];
    if (linked) {
      try {
        lastAck = link.leave(cause);
      } finally {
        sender.flush();
      }
    }
    setup.close(lastAck);
  }

  private Handshake attach(PortLease dataPort, InetSocketAddress local) {
    lease = dataPort;
    queuePair = dataPort.port().add(this);
    port = dataPort.port();
    setup = new Handshake(device, this, local, queuePair, dataPort.port().bufferBytes());
    return setup;
  }

  private void stopPolling() {
    if (polled) {
      polled = false;
      lease.endPolling();
    }
  }

  private void flushAndLeave() {
    try {
      if (linked) {
        flush();
      }
    } finally {
      leave();
    }
  }

  /** Any other failure to send is a loss like any other. */
  private void flush() {
    if (sender.flush() == Errno.EMSGSIZE) {
      terminate(
          new RdmaException(
              Reason.UNREACHABLE,
              "The path to " + peerName() + " does not carry packets as large as its first link",
              "Give the roce device a smaller 'mtu' setting, such as 1024."));
    }
  }
}
