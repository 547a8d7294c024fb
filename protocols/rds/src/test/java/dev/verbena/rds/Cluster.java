package dev.verbena.rds;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.RdmaException;
import dev.verbena.harness.Waits;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.function.Executable;

/** Nodes on loopback addresses, on one carrier. */
final class Cluster implements AutoCloseable {
  private static final int PORTS_PER_JVM = 250;

  /** Test JVMs run side by side, so each has ports of its own, below those that others use. */
  private static final int FIRST_PORT =
      10_000
          + Integer.parseInt(System.getProperty("verbena.test.jvm", "#0").substring(1))
              % 32
              * PORTS_PER_JVM;

  private static final AtomicInteger CLUSTERS = new AtomicInteger();

  final int port = FIRST_PORT + CLUSTERS.incrementAndGet() % PORTS_PER_JVM;

  private final RdsOptions options;
  private final List<RdsNode> nodes = new ArrayList<>();

  Cluster(String carrier) {
    RdsOptions base = RdsOptions.defaults().carrierPort(port).receiveBuffer(256 << 10);
    options = carrier.equals("tcp") ? base.tcp() : base.device(carrier);
  }

  static InetAddress address(int number) {
    return InetAddress.ofLiteral("127.0.0." + number);
  }

  static ByteBuffer numbered(long number, int size) {
    return ByteBuffer.allocate(size).putLong(0, number);
  }

  static ByteBuffer take(RdsSocket socket, Envelope envelope) throws InterruptedException {
    ByteBuffer message = ByteBuffer.allocate(RdsSocket.MAX_MESSAGE);
    assertTrue(socket.receive(message, envelope, Waits.PATIENCE), "No message came");
    return message.flip();
  }

  static void assertRefused(RdmaException.Reason reason, String words, Executable call) {
    RdmaException failure = assertThrows(RdmaException.class, call);
    assertEquals(reason, failure.reason(), failure::getMessage);
    assertTrue(failure.getMessage().contains(words), failure::getMessage);
  }

  RdsNode node(int number) {
    return node(number, UnaryOperator.identity());
  }

  RdsNode node(int number, UnaryOperator<RdsOptions> change) {
    nodes.add(RdsNode.open(address(number), change.apply(options)));
    return nodes.getLast();
  }

  @Override
  public void close() {
    nodes.forEach(RdsNode::close);
  }
}
