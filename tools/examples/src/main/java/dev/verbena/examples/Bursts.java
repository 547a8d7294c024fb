package dev.verbena.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.Region;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/** Sends sixteen numbers with one call, into one buffer that was posted with one call. */
final class Bursts {
  private static final int COUNT = 16;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private int received;
  private long sum;

  void main(String[] args) throws Exception {
    try (Device device = Device.open(args.length > 0 ? args[0] : "shm")) {
      Listener listener = device.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      Connection sender = device.newConnection(ConnectionOptions.defaults());
      CompletableFuture<Connection> connected = sender.connectAsync(listener.address());
      Connection receiver = device.newConnection(ConnectionOptions.defaults());

      Region inbox = receiver.domain().allocate(COUNT * Long.BYTES);
      if (receiver.receiveWork(0).data(inbox, 0, Long.BYTES).postBurst(COUNT, Long.BYTES) < COUNT) {
        throw new IllegalStateException("The receive queue is full");
      }
      receiver.accept(listener.await(TIMEOUT).orElseThrow());
      connected.get();

      MemorySegment numbers = MemorySegment.ofArray(LongStream.rangeClosed(1, COUNT).toArray());
      if (sender.work(0).inline(numbers, 0, Long.BYTES).sendBurst(COUNT, Long.BYTES) < COUNT) {
        throw new IllegalStateException("The send queue is full");
      }

      while (received < COUNT) {
        if (receiver.completions().await(TIMEOUT, message -> add(inbox, message)) == 0) {
          throw new IllegalStateException("The messages did not arrive");
        }
      }
      IO.println(received + " messages add up to " + sum);
    }
  }

  private void add(Region inbox, Completion message) {
    message.check();
    sum += inbox.memory().get(JAVA_LONG, message.id() * Long.BYTES);
    received++;
  }
}
