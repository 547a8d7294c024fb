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
import java.util.concurrent.FutureTask;

/** Send and receive: the client counts, and the server answers each number with its square. */
final class PingPong {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int ROUNDS = 3;

  void main(String[] args) throws Exception {
    try (Device device = Device.open(args.length > 0 ? args[0] : "shm")) {
      Listener listener = device.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      var server = new FutureTask<>(() -> serve(device, listener), null);
      Thread.startVirtualThread(server);

      Connection peer = device.connect(listener.address());
      Region inbox = peer.domain().allocate(Long.BYTES);
      for (long number = 1; number <= ROUNDS; number++) {
        if (!peer.receive(0, inbox)) {
          throw new IllegalStateException("The receive queue is full");
        }
        send(peer, number);
        IO.println(number + " squared is " + awaitNumber(peer, inbox));
      }
      server.get();
    }
  }

  private static void serve(Device device, Listener listener) {
    try {
      // The receive goes up before the accept, so the first message cannot find none.
      Connection peer = device.newConnection(ConnectionOptions.defaults());
      Region inbox = peer.domain().allocate(Long.BYTES);
      if (!peer.receive(0, inbox)) {
        throw new IllegalStateException("The receive queue is full");
      }
      peer.accept(listener.await(TIMEOUT).orElseThrow());

      for (int round = 0; round < ROUNDS; round++) {
        long number = awaitNumber(peer, inbox);
        if (!peer.receive(0, inbox)) {
          throw new IllegalStateException("The receive queue is full");
        }
        send(peer, number * number);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Inline data needs no region, and an unsignalled send makes no completion unless it fails. */
  private static void send(Connection peer, long number) {
    MemorySegment message = MemorySegment.ofArray(new long[] {number});
    if (!peer.work(0).inline(message, 0, Long.BYTES).unsignalled().send()) {
      throw new IllegalStateException("The send queue is full");
    }
  }

  private static long awaitNumber(Connection peer, Region inbox) throws InterruptedException {
    if (peer.completions().await(TIMEOUT, Completion::check) == 0) {
      throw new IllegalStateException("The peer sent nothing");
    }
    return inbox.memory().get(JAVA_LONG, 0);
  }
}
