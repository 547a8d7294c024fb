package dev.verbena.benchmarks.programs;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.Region;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;

/** One end of a connection that carries a message each way, and then waits for more. */
public final class IdleConnection {
  private static final Duration LONG_WAIT = Duration.ofHours(1);

  private IdleConnection() {}

  /** With a port after the device, it is the client. */
  public static void main(String[] arguments) throws InterruptedException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (Device device = Device.open(arguments[0])) {
      Connection connection = device.newConnection(ConnectionOptions.defaults());
      Region message = device.domain().allocate(Long.BYTES);
      Harness.posted(connection.receive(0, message));
      if (arguments.length == 1) {
        Listener listener = device.listen(new InetSocketAddress(loopback, 0));
        Harness.ready(listener.address().getPort());
        connection.accept(listener.await(LONG_WAIT).orElseThrow());
        awaitCompletion(connection);
        Harness.posted(connection.work(1).data(message).unsignalled().send());
      } else {
        connection.connect(new InetSocketAddress(loopback, Integer.parseInt(arguments[1])));
        Harness.posted(connection.work(1).data(message).unsignalled().send());
        awaitCompletion(connection);
        Harness.ready(connection.state());
      }
      // If the connection ends, this receive is flushed and the program fails.
      Harness.posted(connection.receive(0, message));
      awaitCompletion(connection);
    }
  }

  private static void awaitCompletion(Connection connection) throws InterruptedException {
    connection.completions().await(LONG_WAIT, Completion::check);
  }
}
