package dev.verbena.benchmarks.programs;

import dev.verbena.core.Access;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.OnError;
import dev.verbena.transport.OnSuccess;
import dev.verbena.transport.Peer;
import dev.verbena.transport.RemoteBuffer;
import dev.verbena.transport.Server;
import dev.verbena.transport.Transport;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The callback transport on shm: reads with two in flight, or a request and its reply. */
public final class Callbacks implements OnSuccess<Buffer> {
  private static final int READS = 10_000;
  private static final int ROUND_TRIPS = 20_000;
  private static final byte MARK = 7;

  private final Semaphore done = new Semaphore(0);
  private final Buffer outgoing;
  private @Nullable RemoteBuffer source;
  private long left = Long.MAX_VALUE;

  private Callbacks(Buffer outgoing) {
    this.outgoing = outgoing;
  }

  /** The test is {@code read} or {@code latency}. */
  public static void main(String[] arguments) throws Exception {
    boolean reads = arguments[0].equals("read");
    Transport transport = Transport.open("shm");
    Buffer outgoing =
        transport.allocate(reads ? Harness.LARGE : Harness.MESSAGE, Access.REMOTE_READ);
    outgoing.memory().fill(MARK);
    Buffer incoming = transport.allocate(outgoing.capacity());
    Callbacks self = new Callbacks(outgoing);
    if (Harness.isServer(arguments)) {
      Server.Handler handler =
          client -> {
            if (reads) {
              Harness.posted(
                  client.send(
                      transport.allocate(RemoteBuffer.BYTES).set(client.locate(outgoing)),
                      OnSuccess.ignore(),
                      OnError.ignore()));
            } else {
              self.listen(client, incoming);
            }
          };
      Harness.ready(transport.listen(Harness.server(arguments), handler).address().getPort());
      return;
    }
    try (transport) {
      Peer server = transport.connect(Harness.server(arguments));
      if (reads) {
        self.source = RemoteBuffer.from(server.receive(incoming));
        incoming.length(Harness.LARGE);
        Harness.once(() -> self.run(READS, server, incoming)).printBandwidth(READS, Harness.LARGE);
      } else {
        self.listen(server, incoming);
        Harness.time(arguments, () -> self.run(ROUND_TRIPS, server, incoming))
            .printLatency(ROUND_TRIPS);
      }
      Harness.verify(incoming.memory().mismatch(outgoing.memory()) < 0);
    }
  }

  @Override
  public void succeeded(Peer peer, Buffer incoming) {
    left--;
    if (left > (source == null ? 0 : 1)) {
      start(peer, incoming);
    }
    if (source == null) {
      Harness.posted(peer.receive(incoming, this, OnError.ignore()));
    }
    if (left == 0) {
      done.release();
    }
  }

  private void listen(Peer peer, Buffer incoming) {
    Harness.posted(peer.receive(incoming, this, OnError.ignore()));
    Harness.posted(peer.receive(incoming, this, OnError.ignore()));
  }

  private void run(int count, Peer server, Buffer incoming) throws InterruptedException {
    left = count;
    start(server, incoming);
    if (source != null) {
      start(server, incoming);
    }
    done.acquire();
  }

  private void start(Peer peer, Buffer incoming) {
    if (source == null) {
      Harness.posted(peer.send(outgoing, OnSuccess.ignore(), OnError.ignore()));
    } else {
      Harness.posted(peer.read(incoming, source, this, OnError.ignore()));
    }
  }
}
