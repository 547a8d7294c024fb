package dev.verbena.cli.inspect;

import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.TestData;
import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import dev.verbena.core.Listener;
import dev.verbena.core.Region;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Connects a device to itself, and passes data along a write, a read and a send. */
final class Trial {
  private static final long SIZE = 16 << 10;
  private static final long SEED = 1;
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private Trial() {}

  /** Throws unless all of it works. Closing the device frees what it made. */
  static void run(Device device, InetAddress address) throws InterruptedException {
    Domain domain = device.domain();
    Region original = domain.allocate(SIZE);
    Region written = domain.allocate(SIZE, Access.REMOTE_WRITE, Access.REMOTE_READ);
    Region read = domain.allocate(SIZE);
    Region received = domain.allocate(SIZE);
    TestData.fill(original.memory(), SEED);

    Connection client = device.newConnection(ConnectionOptions.defaults());
    Connection server = device.newConnection(ConnectionOptions.defaults());
    boolean receiving = server.receive(0, received);
    connect(device.listen(new InetSocketAddress(address, 0)), client, server);

    complete(client, client.work(1).data(original).write(written.remote(), 0));
    complete(client, client.work(2).data(read).read(written.remote(), 0));
    boolean sending = client.work(3).data(read).send();
    complete(server, receiving);
    complete(client, sending);
    if (!TestData.matches(received.memory(), SEED)) {
      throw Failures.corrupt("it changed on its way through a write, a read and a send");
    }
  }

  private static void connect(Listener listener, Connection client, Connection server)
      throws InterruptedException {
    CompletableFuture<Connection> connected = client.connectAsync(listener.address());
    Optional<ConnectionRequest> request = listener.await(PATIENCE);
    server.accept(
        request.orElseThrow(
            () -> client.failure().orElseGet(() -> Failures.silent(client, PATIENCE))));
    try {
      connected.get();
    } catch (ExecutionException _) {
      throw Failures.ended(client);
    }
  }

  private static void complete(Connection connection, boolean posted) throws InterruptedException {
    if (!posted || connection.completions().await(PATIENCE, 1, Completion::check) == 0) {
      throw Failures.silent(connection, PATIENCE);
    }
  }
}
