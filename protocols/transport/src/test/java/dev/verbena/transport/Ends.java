package dev.verbena.transport;

import static dev.verbena.harness.Waits.ANY_PORT;
import static dev.verbena.harness.Waits.PATIENCE;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A server's end and a client's, each with a transport of its own. */
final class Ends implements AutoCloseable {
  final Transport serving;
  final Transport calling;
  final Server server;
  private final BlockingQueue<Peer> accepted = new LinkedBlockingQueue<>();
  volatile Consumer<Peer> prepare = _ -> {};

  Ends(String device, TransportOptions options) {
    serving = Transport.open(Devices.named(device, DeviceOptions.defaults()), options);
    calling = Transport.open(Devices.named(device, DeviceOptions.defaults()), options);
    server =
        serving.listen(
            ANY_PORT,
            client -> {
              prepare.accept(client);
              client.accept();
              accepted.add(client);
            });
  }

  Peer connect() throws InterruptedException {
    return calling.connect(server.address());
  }

  Peer accepted() throws InterruptedException {
    return Objects.requireNonNull(accepted.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS));
  }

  @Override
  public void close() {
    calling.close();
    serving.close();
  }
}
