package dev.verbena.stress;

import dev.verbena.rds.Envelope;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsNodeMXBean;
import dev.verbena.rds.RdsSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Echoes datagrams. Each starts with its visit's number, since an earlier visit's may still come.
 */
record RdsLayer(RdsNode node, InetSocketAddress address) implements Layer {
  @Override
  public void serve() throws InterruptedException {
    RdsSocket socket = node.bind(address.getPort());
    ByteBuffer message = ByteBuffer.allocate(Long.BYTES + MOST_BYTES);
    Envelope envelope = new Envelope();
    while (true) {
      socket.receive(message.clear(), envelope);
      Layer.dawdle();
      if (!socket.send(message.flip(), envelope.sender(), null, Duration.ofDays(1))) {
        throw new IllegalStateException("An echo found no room for a day");
      }
    }
  }

  @Override
  public void visit(RandomGenerator random) throws InterruptedException {
    long visit = random.nextLong();
    long restarts = restarts();
    List<ByteBuffer> messages =
        Layer.messages(random).stream()
            .map(
                each ->
                    ByteBuffer.allocate(Long.BYTES + each.length).putLong(visit).put(each).flip())
            .toList();
    ByteBuffer echo = ByteBuffer.allocate(Long.BYTES + MOST_BYTES);
    Envelope envelope = new Envelope();
    try (RdsSocket socket = node.bind(0)) {
      awaitServer(socket, ~visit);
      for (ByteBuffer message : messages) {
        socket.send(message.duplicate(), address);
      }
      for (ByteBuffer message : messages) {
        // Only a restart excuses a message that does not come, so a loss shows as a hang.
        while (!socket.receive(echo.clear(), envelope, Duration.ofMillis(200))
            || echo.getLong(0) != visit) {
          if (restarts() != restarts) {
            throw Worker.gaveUp();
          }
          var _ =
              socket.trySend(
                  ByteBuffer.allocate(0), new InetSocketAddress(address.getAddress(), 2));
        }
        if (restarts() != restarts) {
          throw Worker.gaveUp();
        }
        Layer.check(message.equals(echo.flip()));
      }
    }
  }

  /**
   * A node that has just started answers before its port is bound, and drops what is sent to it.
   */
  private void awaitServer(RdsSocket socket, long knock) throws InterruptedException {
    ByteBuffer echo = ByteBuffer.allocate(Long.BYTES);
    while (true) {
      var _ = socket.trySend(ByteBuffer.allocate(Long.BYTES).putLong(0, knock), address);
      while (socket.receive(echo.clear(), new Envelope(), Duration.ofMillis(200))) {
        if (echo.getLong(0) == knock) {
          return;
        }
      }
    }
  }

  private long restarts() {
    return node.status().getPeers().stream().mapToLong(RdsNodeMXBean.PeerStatus::restarts).sum();
  }
}
