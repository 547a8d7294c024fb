package dev.verbena.iwarp;

import dev.verbena.core.Capability;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Tls;
import dev.verbena.core.spi.AbstractConnection;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.iwarp.engine.Framing;
import dev.verbena.soft.DeviceSleeper;
import dev.verbena.soft.SoftDevice;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The device that speaks iWARP over TCP. */
final class IwarpDevice extends SoftDevice {
  static final String NAME = "iwarp";

  private final @Nullable Boolean crc;
  final @Nullable Tls tls;
  final TcpTable tcpTable = new TcpTable();
  final Framing framing;
  final Sockets sockets;
  final LingeringSockets lingering;

  IwarpDevice(@Nullable Boolean crc, @Nullable Tls tls, Framing framing, Sockets sockets) {
    super(NAME, sockets, null);
    this.crc = crc;
    this.tls = tls;
    this.framing = framing;
    this.sockets = sockets;
    lingering = new LingeringSockets(loop());
  }

  /** TCP's own checksum is weak. Loopback cannot corrupt, and TLS has a stronger check. */
  boolean wantsCrc(InetSocketAddress peer) {
    return crc != null ? crc : tls == null && !peer.getAddress().isLoopbackAddress();
  }

  @Override
  public boolean supports(Capability capability) {
    return switch (capability) {
      case ATOMICS,
          IMMEDIATE_DATA,
          WINDOWS,
          ZERO_BASED_ADDRESSING,
          SHARED_RECEIVE_QUEUES,
          RECEIVER_NOT_READY_RETRY ->
          true;
      case SERVICE_IDS, DATAGRAMS, MULTICAST -> false;
    };
  }

  @Override
  protected AbstractConnection createConnection(ConnectionSetup setup) {
    return new IwarpConnection(this, setup);
  }

  @Override
  protected DeviceSleeper newSleeper() {
    return new SelectorSleeper();
  }

  @Override
  protected boolean pollsBySystemCall() {
    return true;
  }

  @Override
  protected AbstractListener createListener(InetSocketAddress address, ListenOptions options) {
    if (tls != null && !tls.canListen()) {
      throw new IllegalArgumentException("A TLS listener needs a certificate and its key");
    }
    return IwarpListener.open(this, address, options);
  }

  @Override
  protected void releaseDevice() {
    lingering.finish();
    super.releaseDevice();
  }
}
