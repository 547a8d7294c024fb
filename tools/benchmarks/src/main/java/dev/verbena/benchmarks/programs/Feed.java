package dev.verbena.benchmarks.programs;

import dev.verbena.core.Completion;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Destination;
import dev.verbena.core.Device;
import dev.verbena.core.Region;
import dev.verbena.core.RouteHeader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.function.Consumer;

/** A multicast feed on loopback. The server sends as fast as it can, and the client counts. */
public final class Feed {
  private static final InetAddress GROUP = InetAddress.ofLiteral("239.77.0.1");
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int PORT = 47_910;
  private static final int BATCH = 64;
  private static final int DEPTH = 1024;
  private static final int STEP = 4096;
  private static final int SLOT = RouteHeader.BYTES + Harness.MESSAGE;

  private Feed() {}

  /** The test is {@code roce} or {@code channel}. */
  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("channel")) {
      channel(arguments);
      return;
    }
    try (Device device = Device.open("roce")) {
      DatagramEndpoint endpoint =
          device.newDatagramEndpoint(
              LOOPBACK, DatagramOptions.defaults().sendDepth(DEPTH).receiveDepth(DEPTH));
      Region memory = device.domain().allocate((long) DEPTH * SLOT);
      if (Harness.isServer(arguments)) {
        flood(endpoint, endpoint.joinToSend(GROUP), memory);
      }
      Consumer<Completion> again =
          done -> {
            Harness.verify(done.length() == SLOT);
            Harness.posted(endpoint.receive(done.id(), memory, done.id() * SLOT, SLOT));
          };
      for (long slot = 0; slot < DEPTH; slot++) {
        Harness.posted(endpoint.receive(slot, memory, slot * SLOT, SLOT));
      }
      endpoint.join(GROUP);
      Harness.time(
              arguments,
              () -> {
                for (int left = STEP; left > 0; ) {
                  left -= endpoint.completions().poll(left, again);
                }
              })
          .printRate(STEP);
    }
  }

  private static void flood(DatagramEndpoint endpoint, Destination group, Region memory) {
    Harness.ready(0);
    while (true) {
      for (int i = 1; i < BATCH; i++) {
        Harness.posted(
            endpoint.work(0).data(memory, 0, Harness.MESSAGE).unsignalled().batched().send(group));
      }
      Harness.posted(endpoint.work(0).data(memory, 0, Harness.MESSAGE).send(group));
      while (endpoint.completions().poll(Completion::check) == 0) {
        Thread.onSpinWait();
      }
    }
  }

  private static void channel(String[] arguments) throws Exception {
    NetworkInterface link = NetworkInterface.getByInetAddress(LOOPBACK);
    ByteBuffer message = ByteBuffer.allocateDirect(Harness.MESSAGE);
    try (DatagramChannel channel = DatagramChannel.open(StandardProtocolFamily.INET)) {
      if (Harness.isServer(arguments)) {
        InetSocketAddress group = new InetSocketAddress(GROUP, PORT);
        channel.setOption(StandardSocketOptions.IP_MULTICAST_IF, link);
        Harness.ready(0);
        while (true) {
          channel.send(message.clear(), group);
        }
      }
      channel
          .setOption(StandardSocketOptions.SO_RCVBUF, 4 << 20)
          .bind(new InetSocketAddress(GROUP, PORT))
          .configureBlocking(false);
      channel.join(GROUP, link);
      Harness.time(
              arguments,
              () -> {
                for (int left = STEP; left > 0; ) {
                  left -= channel.receive(message.clear()) == null ? 0 : 1;
                }
              })
          .printRate(STEP);
    }
  }
}
