package dev.verbena.benchmarks.load;

import dev.verbena.rds.Envelope;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsOptions;
import dev.verbena.rds.RdsSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** RDS has no connections of its own, so a pair of sockets stands for one. */
final class RdsLayer implements Layer {
  private static final int FIRST_PORT = 1000;
  private static final InetAddress SERVER = InetAddress.ofLiteral("127.0.0.21");
  private static final InetAddress CLIENT = InetAddress.ofLiteral("127.0.0.22");

  private final RdsOptions options;
  private @Nullable RdsNode node;

  RdsLayer(String device) {
    options = RdsOptions.defaults().device(device);
  }

  @Override
  public int serve(ThreadFactory threads, int connections) {
    RdsNode server = RdsNode.open(SERVER, options);
    for (int i = 0; i < connections; i++) {
      RdsSocket socket = server.bind(FIRST_PORT + i);
      Layer.start(threads, () -> echo(socket));
    }
    return FIRST_PORT;
  }

  @Override
  public Caller connect(int port, int index) {
    RdsSocket socket = node().bind(0);
    InetSocketAddress server = new InetSocketAddress(SERVER, port + index);
    ByteBuffer message = ByteBuffer.allocate(BYTES);
    Envelope envelope = new Envelope();
    return new Caller() {
      @Override
      public long roundTrip(long number) throws InterruptedException {
        socket.send(message.clear().putLong(0, number), server);
        socket.receive(message.clear().putLong(0, -1), envelope);
        return message.getLong(0);
      }

      @Override
      public void close() {
        socket.close();
      }
    };
  }

  private synchronized RdsNode node() {
    if (node == null) {
      node = RdsNode.open(CLIENT, options);
    }
    return node;
  }

  private static void echo(RdsSocket socket) throws InterruptedException {
    ByteBuffer message = ByteBuffer.allocate(BYTES);
    Envelope envelope = new Envelope();
    while (true) {
      socket.receive(message.clear(), envelope);
      socket.send(message.flip(), envelope.sender());
    }
  }
}
