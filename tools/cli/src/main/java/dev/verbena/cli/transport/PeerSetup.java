package dev.verbena.cli.transport;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Failures;
import dev.verbena.core.RdmaException;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Server;
import dev.verbena.transport.Transport;
import dev.verbena.transport.TransportOptions;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** How the commands of this package come by a peer. */
final class PeerSetup {
  /** mooshika's port. */
  static final int PORT = 1235;

  /** The most bytes in a message, as in mooshika's tools. */
  static final int LARGEST = 1 << 20;

  static final Duration FOR_EVER = Duration.ofDays(36_500);

  private PeerSetup() {}

  /**
   * Opens a transport that does not spin, since these commands share cores with pipes and files.
   */
  static Transport transport(DeviceChoice devices) {
    return Transport.open(devices.choices(), TransportOptions.defaults().spin(Duration.ZERO));
  }

  /** Connects, or accepts one client, once the peer has been given its first receives. */
  static Peer meet(
      Transport transport, boolean isServer, InetSocketAddress address, Consumer<Peer> prepare)
      throws InterruptedException, ExecutionException {
    if (!isServer) {
      Peer server = transport.newPeer();
      prepare.accept(server);
      server.connect(address);
      return server;
    }
    AtomicBoolean taken = new AtomicBoolean();
    CompletableFuture<Peer> first = new CompletableFuture<>();
    Server.Handler handler =
        client -> {
          if (taken.getAndSet(true)) {
            client.close();
            return;
          }
          try {
            prepare.accept(client);
            client.accept();
            first.complete(client);
          } catch (RuntimeException e) {
            first.completeExceptionally(e);
          }
        };
    try (Server server = transport.listen(address, handler)) {
      System.err.println(
          "listening on "
              + Addresses.text(server.address())
              + " ("
              + String.join(", ", server.devices())
              + ")");
      return first.get();
    }
  }

  /** Says why a connection ended before its time. */
  static RdmaException cutShort(Peer peer) {
    return peer.failure().orElseGet(() -> Failures.leftEarly(peer.remoteAddress()));
  }
}
