package dev.verbena.roce;

import dev.verbena.core.Capability;
import dev.verbena.core.Counter;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.spi.AbstractConnection;
import dev.verbena.core.spi.AbstractDatagramEndpoint;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.core.spi.DatagramSetup;
import dev.verbena.linux.Watchlist;
import dev.verbena.roce.datagram.RoceDatagramEndpoint;
import dev.verbena.roce.port.Ports;
import dev.verbena.roce.port.Settings;
import dev.verbena.soft.SoftDevice;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The RoCEv2 device. */
public final class RoceDevice extends SoftDevice {
  public static final String NAME = "roce";

  private static final long LINGER_MS = 800;

  /** The most memory that all connections keep packets in, while earlier ones are missing. */
  private static final int REORDER_BYTES = 128 << 20;

  final Semaphore reorderBytes = new Semaphore(REORDER_BYTES);

  private final Set<CompletableFuture<?>> disconnects = ConcurrentHashMap.newKeySet();
  private final Watchlist sockets;
  private final Settings settings;
  private final Ports ports;

  RoceDevice(Watchlist sockets, Settings settings) {
    // No biased locks: whichever thread reads a port enters all of its queue pairs.
    super(NAME, sockets, null);
    this.sockets = sockets;
    this.settings = settings;
    ports = new Ports(sockets, settings);
  }

  public Watchlist sockets() {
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
    return true;
  }

  @Override
  protected long ownCount(Counter counter) {
    return counter == Counter.PACKETS_DROPPED ? ports.dropped() : 0;
  }

  @Override
  protected AbstractConnection createConnection(ConnectionSetup setup) {
    return new RoceConnection(this, setup);
  }

  @Override
  protected AbstractDatagramEndpoint createDatagramEndpoint(DatagramSetup setup) {
    return RoceDatagramEndpoint.open(setup, ports, sockets, settings);
  }

  @Override
  protected AbstractListener createListener(InetSocketAddress address, ListenOptions options) {
    return RoceListener.open(this, address, options);
  }

  @Override
  protected void releaseDevice() {
    linger();
    ports.close();
    super.releaseDevice();
  }

  /** Keeps the device open for a moment, if need be, until a peer has heard of a disconnect. */
  void lingerFor(CompletableFuture<?> disconnect) {
    disconnects.add(disconnect);
    var _ = disconnect.thenRun(() -> disconnects.removeIf(CompletableFuture::isDone));
  }

  private void linger() {
    try {
      CompletableFuture.allOf(disconnects.toArray(CompletableFuture<?>[]::new))
          .get(loop().isCurrentThread() ? 0 : LINGER_MS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException unanswered) {
      // The peer has had several copies, and finds out by its own timeout if all were lost.
    }
  }
}
