package dev.verbena.benchmarks.programs;

import dev.verbena.cli.support.TestData;
import dev.verbena.rds.Envelope;
import dev.verbena.rds.MapFlag;
import dev.verbena.rds.Mapping;
import dev.verbena.rds.Notification;
import dev.verbena.rds.Rdma;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsOptions;
import dev.verbena.rds.RdsSocket;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.time.Duration;

/**
 * RDS on {@code shm}: {@code latency}, or {@code read} by cookie; and {@code udp}, the same
 * ping-pong on the JDK's sockets.
 */
public final class Datagrams {
  private static final int STEP = 100;
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final InetSocketAddress SERVER =
      new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 4000);

  private final String[] arguments;
  private final ByteBuffer sent = ByteBuffer.allocateDirect(Harness.MESSAGE);
  private final ByteBuffer got = ByteBuffer.allocateDirect(Harness.MESSAGE);
  private final Envelope envelope = new Envelope();

  private Datagrams(String[] arguments) {
    this.arguments = arguments;
    TestData.fill(MemorySegment.ofBuffer(sent), 1);
  }

  public static void main(String[] arguments) throws Exception {
    Datagrams program = new Datagrams(arguments);
    boolean serves = Harness.isServer(arguments);
    if (arguments[0].equals("udp")) {
      try (DatagramChannel channel = DatagramChannel.open()) {
        if (serves) {
          program.serve(channel);
        } else {
          program.ping(channel);
        }
      }
      return;
    }
    int port =
        serves
            ? 20_000 + (int) (ProcessHandle.current().pid() % 10_000)
            : Harness.server(arguments).getPort();
    try (RdsNode node =
        RdsNode.open(
            InetAddress.ofLiteral(serves ? "127.0.0.1" : "127.0.0.2"),
            RdsOptions.defaults().carrierPort(port))) {
      RdsSocket socket = node.bind(SERVER.getPort());
      if (serves) {
        Harness.ready(port);
        program.serve(socket);
      } else if (arguments[0].equals("read")) {
        program.read(socket);
      } else {
        program.ping(socket);
      }
    }
  }

  private void serve(DatagramChannel channel) throws IOException {
    Harness.ready(channel.bind(Harness.server(arguments)).socket().getLocalPort());
    channel.connect(channel.receive(got));
    while (true) {
      channel.write(got.flip());
      channel.read(got.clear());
    }
  }

  private void ping(DatagramChannel channel) throws Exception {
    channel.connect(Harness.server(arguments));
    time(
        () -> {
          channel.write(sent.clear());
          channel.read(got.clear());
        });
  }

  /** An empty message asks for a cookie. */
  private void serve(RdsSocket socket) throws InterruptedException {
    Mapping mapping = socket.allocate(Harness.LARGE, MapFlag.READ);
    TestData.fill(mapping.memory(), 2);
    Rdma cookie = new Rdma().cookie(mapping.cookie());
    while (true) {
      socket.receive(got.clear(), envelope);
      socket.send(got.flip(), envelope.sender(), envelope.length() == 0 ? cookie : null);
    }
  }

  private void ping(RdsSocket socket) throws Exception {
    time(
        () -> {
          socket.send(sent.clear(), SERVER);
          socket.receive(got.clear(), envelope);
        });
  }

  private void time(Harness.Step roundTrip) throws Exception {
    Harness.Pace pace =
        Harness.time(
            arguments,
            () -> {
              for (int i = 0; i < STEP; i++) {
                roundTrip.run();
              }
            });
    Harness.verify(sent.clear().equals(got.flip()));
    pace.printLatency(STEP);
  }

  private void read(RdsSocket socket) throws Exception {
    ByteBuffer empty = ByteBuffer.allocate(0);
    socket.send(empty, SERVER);
    socket.receive(got, envelope);
    Mapping copy = socket.allocate(Harness.LARGE);
    Rdma read = new Rdma().read(envelope.cookie(), 0, copy, 0, Harness.LARGE).silent().notifying(1);
    Notification notification = new Notification();
    socket.send(empty, SERVER, read);
    Harness.Pace pace =
        Harness.time(
            arguments,
            () -> {
              for (int i = 0; i < STEP; i++) {
                socket.send(empty, SERVER, read);
                Harness.verify(socket.awaitNotification(notification, PATIENCE));
                notification.check();
              }
            });
    socket.flush(PATIENCE);
    Harness.verify(TestData.matches(copy.memory(), 2));
    pace.printBandwidth(STEP, Harness.LARGE);
  }
}
