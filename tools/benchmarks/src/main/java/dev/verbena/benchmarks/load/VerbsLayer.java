package dev.verbena.benchmarks.load;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.Region;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/** Sends and receives, with a completion queue for each connection. */
final class VerbsLayer implements Layer {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Device device;

  VerbsLayer(String name) {
    device = Device.open(name);
  }

  @Override
  public int serve(ThreadFactory threads, int connections) {
    Listener listener = device.listen(Layer.loopback(0), ListenOptions.defaults().backlog(1024));
    Layer.start(
        threads,
        () -> {
          while (true) {
            listener
                .await(PATIENCE)
                .ifPresent(request -> Layer.start(threads, () -> echo(request)));
          }
        });
    return listener.address().getPort();
  }

  @Override
  public Caller connect(int port, int index) throws InterruptedException {
    End end = new End();
    end.connection.connect(Layer.loopback(port));
    return end;
  }

  private void echo(ConnectionRequest request) throws InterruptedException {
    try (End end = new End()) {
      end.connection.accept(request);
      while (end.receive()) {
        end.send(end.region.memory().get(JAVA_LONG, 0));
      }
    }
  }

  private final class End implements Caller, Consumer<Completion> {
    final Connection connection = device.newConnection(ConnectionOptions.defaults());
    final Region region = device.domain().allocate(2 * BYTES);
    private boolean received;
    private boolean failed;

    End() {
      failed = !connection.receive(0, region, 0, BYTES);
    }

    @Override
    public long roundTrip(long number) throws InterruptedException {
      send(number);
      return receive() ? region.memory().get(JAVA_LONG, 0) : -1;
    }

    void send(long number) {
      region.memory().set(JAVA_LONG, BYTES, number);
      failed |= !connection.work(0).data(region, BYTES, BYTES).unsignalled().send();
    }

    /** The next message comes only after a send, so its receive may share this one's buffer. */
    boolean receive() throws InterruptedException {
      for (received = false; !received && !failed; ) {
        if (connection.completions().await(PATIENCE, 8, this) == 0) {
          failed = true;
        }
      }
      return !failed && connection.receive(0, region, 0, BYTES);
    }

    @Override
    public void accept(Completion completion) {
      received = true;
      failed |= !completion.succeeded();
    }

    @Override
    public void close() {
      connection.close();
      region.close();
    }
  }
}
