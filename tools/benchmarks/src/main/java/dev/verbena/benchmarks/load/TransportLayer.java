package dev.verbena.benchmarks.load;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.RdmaException;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.BufferPool;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;

/** The transport's blocking send and receive. */
final class TransportLayer implements Layer {
  private final Transport transport;
  private final BufferPool pool;

  TransportLayer(String device) {
    transport = Transport.open(device);
    pool = transport.newPool(2048, BYTES);
  }

  @Override
  public int serve(ThreadFactory threads, int connections) {
    return transport
        .listen(
            Layer.loopback(0),
            client -> {
              client.accept();
              Layer.start(threads, () -> echo(client));
            })
        .address()
        .getPort();
  }

  @Override
  public Caller connect(int port, int index) throws InterruptedException {
    Peer peer = transport.connect(Layer.loopback(port));
    Buffer out = pool.take(Duration.ZERO).length(BYTES);
    Buffer in = pool.take(Duration.ZERO);
    return new Caller() {
      @Override
      public long roundTrip(long number) throws InterruptedException {
        out.memory().set(JAVA_LONG, 0, number);
        peer.send(out);
        return peer.receive(in).memory().get(JAVA_LONG, 0);
      }

      @Override
      public void close() {
        peer.close();
        out.close();
        in.close();
      }
    };
  }

  private void echo(Peer client) throws InterruptedException {
    try (Buffer buffer = pool.take(Duration.ofMinutes(1));
        client) {
      while (true) {
        client.send(client.receive(buffer));
      }
    } catch (RdmaException _) {
      // The client has ended.
    }
  }
}
