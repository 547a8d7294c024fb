package dev.verbena.interop.rds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Program;
import dev.verbena.rds.Envelope;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsNodeMXBean;
import dev.verbena.rds.RdsOptions;
import dev.verbena.rds.RdsSocket;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** What a node must do with the kernel's AF_RDS sockets, on either carrier. */
abstract class KernelChecks {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final String carrier;
  private final String host;
  private final Envelope envelope = new Envelope();

  KernelChecks(String carrier, String host) {
    this.carrier = carrier;
    this.host = host;
  }

  /** Makes the kernel break the connection, where it has a way to. */
  abstract void resetAtKernel(RdsNode node) throws InterruptedException;

  @Test
  void everySizeClassGoesBothWays() throws Exception {
    try (Program kernel = started("echo");
        RdsNode node = node()) {
      RdsSocket socket = node.bind(0);
      for (int size : new int[] {0, 1, 94, 4095, 4096, 4097, 8192, 100_000, 1 << 20}) {
        byte[] data = new byte[size];
        new SplittableRandom(size).nextBytes(data);
        socket.send(ByteBuffer.wrap(data), guest(4000));
        assertEquals(ByteBuffer.wrap(data), take(socket));
        assertEquals(guest(4000), envelope.sender());
      }
      stop(socket, kernel);
    }
  }

  @Test
  void pingsGoBothWays() throws Exception {
    try (RdsNode node = node()) {
      kernel("ping").finish();
      RdsSocket socket = node.bind(0);
      socket.send(ByteBuffer.allocate(0), guest(0));
      assertEquals(0, take(socket).remaining());
      assertEquals(guest(0), envelope.sender());
    }
  }

  @Test
  void theKernelsCongestionHoldsThisEndBack() throws Exception {
    try (Program kernel = started("deaf");
        RdsNode node = node()) {
      RdsSocket socket = node.bind(0);
      long sent = 0;
      for (; socket.trySend(numbered(sent, 4000), guest(4002)); sent++) {
        assertTrue(sent < 200, "The kernel's congestion was not seen");
        socket.flush(PATIENCE);
      }
      socket.send(numbered(sent + 1, 8), guest(4003));
      socket.send(numbered(sent, 4000), guest(4002));
      kernel.finish();
    }
  }

  @Test
  void thisEndsCongestionHoldsTheKernelBack() throws Exception {
    try (RdsNode node = node()) {
      RdsSocket socket = node.bind(4000);
      try (Program kernel = kernel("flood")) {
        long total = Long.parseLong(kernel.awaitOutput("congested; total (\\d+)\\s").group(1));
        for (long number = 0; number < total; number++) {
          assertEquals(number, take(socket).getLong());
        }
        stop(socket, kernel);
      }
    }
  }

  @Test
  void resetsInMidStreamLoseAndDoubleNothing() throws Exception {
    try (Program kernel = started("echo");
        RdsNode node = node()) {
      RdsSocket socket = node.bind(0);
      long sent = 0;
      for (long number = 0; number < 300; number++) {
        for (; sent < Math.min(300, number + 20); sent++) {
          socket.send(numbered(sent, 6000), guest(4000));
        }
        if (number % 100 == 10) {
          node.reset(guest(0).getAddress());
        } else if (number % 100 == 60) {
          resetAtKernel(node);
        }
        assertEquals(numbered(number, 6000), take(socket));
      }
      stop(socket, kernel);
      assertFalse(socket.tryReceive(ByteBuffer.allocate(0), envelope));
      RdsNodeMXBean.PeerStatus peer = node.status().getPeers().getFirst();
      assertTrue(peer.connections() >= 4, peer::toString);
    }
  }

  final Program kernel(String action) throws IOException {
    try (InputStream script = KernelChecks.class.getResourceAsStream("kernel.py")) {
      return Lab.guest(
          "/usr/bin/python3",
          "-c",
          new String(script.readAllBytes(), UTF_8),
          carrier,
          Lab.GUEST,
          host,
          action);
    }
  }

  final Program started(String action) throws IOException, InterruptedException {
    Program kernel = kernel(action);
    kernel.awaitOutput("ready");
    return kernel;
  }

  static InetSocketAddress guest(int port) {
    return new InetSocketAddress(Lab.GUEST, port);
  }

  private RdsNode node() {
    return node(0);
  }

  final RdsNode node(int typeOfService) {
    RdsOptions options =
        RdsOptions.defaults()
            .receiveBuffer(256 << 10)
            .timeout(PATIENCE)
            .typeOfService(typeOfService);
    return RdsNode.open(
        InetAddress.ofLiteral(host),
        carrier.equals("tcp") ? options.tcp() : options.device("roce"));
  }

  final ByteBuffer take(RdsSocket socket) throws InterruptedException {
    ByteBuffer message = ByteBuffer.allocate(RdsSocket.MAX_MESSAGE);
    if (!socket.receive(message, envelope, PATIENCE)) {
      socket.flush(Duration.ZERO);
      fail("No message came");
    }
    return message.flip();
  }

  private void stop(RdsSocket socket, Program kernel) throws InterruptedException {
    socket.send(ByteBuffer.wrap("stop".getBytes(UTF_8)), envelope.sender());
    kernel.finish();
  }

  private static ByteBuffer numbered(long number, int size) {
    return ByteBuffer.allocate(size).putLong(0, number);
  }
}
