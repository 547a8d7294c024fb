package dev.verbena.dat.provider;

import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.dat.DatException;
import dev.verbena.dat.EndpointAttributes;
import dev.verbena.runtime.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An endpoint's connection. The verbs fix private data when one is made, so that happens late. */
final class Link {
  private static final Duration DRAIN_INTERVAL = Duration.ofMillis(1);

  final EndpointImpl endpoint;
  final Rail rail;
  final Connection connection;
  final RequestQueue requests;
  final ReceivePoster receives;

  /** Whether the program has been told that it is established. */
  volatile boolean announced;

  /** Why this end broke it. Guarded by the adapter's lock. */
  @Nullable DatException brokenBy;

  private final List<Runnable> giveBack;

  private Link(EndpointImpl endpoint, Rail rail, Connection connection, List<Runnable> giveBack) {
    this.endpoint = endpoint;
    this.rail = rail;
    this.connection = connection;
    this.giveBack = giveBack;
    requests = new RequestQueue(connection, endpoint.wiring.zone(), rail.deviceIndex);
    receives = new ReceivePoster(connection, endpoint.wiring.zone(), rail.deviceIndex);
  }

  /** Needs the adapter's lock. */
  static Link open(EndpointImpl endpoint, Rail rail, ConnectionOptions given) {
    Wiring wiring = endpoint.wiring;
    EndpointAttributes attributes = endpoint.attributes();
    SharedQueueImpl shared = wiring.shared();
    ConnectionOptions options =
        given
            .domain(wiring.zone().domains.get(rail.deviceIndex))
            .sendDepth(attributes.maxRequests())
            .receiveDepth(attributes.maxReceives())
            .maxPieces(attributes.maxSegments())
            .readsInFlight(attributes.maxRdmaReads());
    if (shared != null) {
      if (shared.deviceIndex != rail.deviceIndex) {
        throw Errors.unsupported(
            "The shared receive queue is on another card than the interface " + rail.name,
            "After a failover between cards, make a new queue and new endpoints.");
      }
      options = options.sharedReceives(shared.queue);
    }
    List<Runnable> giveBack = new ArrayList<>();
    try {
      int receiveDepth = shared == null ? attributes.maxReceives() : shared.maxReceives();
      options =
          options
              .sendCompletions(
                  wiring
                      .requests()
                      .reserve(rail.device, new Object(), attributes.maxRequests(), giveBack))
              .receiveCompletions(
                  wiring
                      .receives()
                      .reserve(
                          rail.device,
                          shared == null ? new Object() : shared,
                          receiveDepth,
                          giveBack));
      Link link = new Link(endpoint, rail, rail.device.newConnection(options), giveBack);
      link.connection.attach(link);
      return link;
    } catch (RdmaException e) {
      giveBack.forEach(Runnable::run);
      throw Errors.translate(e);
    }
  }

  /** Disconnects once the requests have finished. The program need not be dequeuing them. */
  void disconnectGracefully(Duration patience) {
    long endNs = System.nanoTime() + patience.toNanos();
    Workers.shared().execute(() -> disconnectIfDrained(endNs));
  }

  private void disconnectIfDrained(long endNs) {
    try {
      while (connection.state() == Connection.State.CONNECTED
          && System.nanoTime() - endNs < 0
          && !requests.drain()) {
        if (!endpoint.wiring.requests().collect()) {
          Workers.shared().schedule(DRAIN_INTERVAL, () -> disconnectIfDrained(endNs));
          return;
        }
      }
    } catch (RdmaException _) {
      // The endpoint was freed meanwhile.
    }
    connection.disconnect();
  }

  /** Needs the adapter's lock. */
  void close() {
    connection.close();
    giveBack.forEach(Runnable::run);
  }
}
