package dev.verbena.stress;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import dev.verbena.core.Listener;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.random.RandomGenerator;

/** Writes to the server's memory, reads it back, and counts there with an atomic. */
record VerbsLayer(Device device, InetSocketAddress address) implements Layer {
  @Override
  public void serve() throws InterruptedException {
    Listener listener = device.listen(address);
    while (true) {
      listener.await(PATIENCE).ifPresent(request -> Worker.aside(() -> host(request)));
    }
  }

  @Override
  public void visit(RandomGenerator random) throws InterruptedException {
    try (Domain domain = device.newDomain()) {
      Connection connection = device.connect(address, options(domain));
      RemoteRegion remote = RemoteRegion.from(connection.privateData());
      Region out = domain.allocate(MOST_BYTES);
      Region in = domain.allocate(MOST_BYTES + Long.BYTES);
      long count = 0;
      for (byte[] message : Layer.messages(random)) {
        out.memory().copyFrom(MemorySegment.ofArray(message));
        if (!connection.work(1).data(out, 0, message.length).unsignalled().write(remote, 0)) {
          throw new IllegalStateException("The send queue is full");
        }
        if (!connection.work(2).data(in, 0, message.length).unsignalled().read(remote, 0)) {
          throw new IllegalStateException("The send queue is full");
        }
        if (!connection
            .work(3)
            .data(in, MOST_BYTES, Long.BYTES)
            .fetchAndAdd(remote, MOST_BYTES, 1)) {
          throw new IllegalStateException("The send queue is full");
        }
        // The device must end the request, one way or the other: this wait has no limit of its own.
        while (connection.completions().await(PATIENCE, Completion::check) == 0) {
          Thread.onSpinWait();
        }
        Layer.check(
            Arrays.equals(message, in.memory().asSlice(0, message.length).toArray(JAVA_BYTE)));
        Layer.check(in.memory().get(JAVA_LONG, MOST_BYTES) == count++);
      }
    }
  }

  private void host(ConnectionRequest request) throws InterruptedException {
    try (request;
        Domain domain = device.newDomain()) {
      Region region =
          domain.allocate(
              MOST_BYTES + Long.BYTES,
              Access.REMOTE_READ,
              Access.REMOTE_WRITE,
              Access.REMOTE_ATOMIC);
      request
          .accept(options(domain).privateData(region.remote().toBytes()))
          .awaitDisconnect(Duration.ofDays(1));
    }
  }

  private static ConnectionOptions options(Domain domain) {
    return ConnectionOptions.defaults().domain(domain).timeout(PATIENCE).peerTimeout(PATIENCE);
  }
}
