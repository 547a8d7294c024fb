package dev.verbena.cli.rds;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.UsageException;
import dev.verbena.rds.Envelope;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Empty messages to port 0, which every node answers. */
@Command(name = "rds-ping", sortOptions = false, description = "Ping an RDS node.")
public final class PingCommand implements Callable<Integer> {
  @Parameters(paramLabel = "HOST", description = "The node.")
  String host = "";

  @Option(
      names = "-c",
      paramLabel = "COUNT",
      converter = Sizes.class,
      description = "How many pings. The default, 0, is until Ctrl-C.")
  long count;

  @Option(names = "-I", paramLabel = "ADDR", description = "The local address.")
  @Nullable String local;

  @Option(
      names = "-i",
      paramLabel = "TIME",
      converter = Interval.class,
      description = "Between pings: seconds, or as 10msec or 50usec. The default is 1.")
  Duration interval = Duration.ofSeconds(1);

  @Option(
      names = "-n",
      paramLabel = "COUNT",
      description = "Sockets that take turns. The default is 8.")
  int sockets = 8;

  @Option(
      names = "--timeout",
      paramLabel = "S",
      description = "Seconds to wait for an answer. The default is 10.")
  double timeout = 10;

  @Mixin NodeChoice nodes = new NodeChoice();

  @Override
  public Integer call() {
    UsageException.require(timeout > 0, "--timeout must be above 0");
    UsageException.require(sockets >= 1 && sockets <= 32, "-n must be 1 to 32");
    InetSocketAddress peer = Addresses.resolve(host, 0);
    long answers = 0;
    try (RdsNode node = nodes.openFor(peer.getAddress(), local)) {
      List<RdsSocket> all = Stream.generate(() -> node.bind(0)).limit(sockets).toList();
      while (count == 0 || answers < count) {
        Thread.sleep(answers == 0 ? Duration.ZERO : interval);
        long nanos = ping(all.get((int) (answers % sockets)), peer);
        System.out.printf("%4d: %d usec%n", ++answers, nanos / 1000);
      }
    } catch (InterruptedException _) {
      // Ctrl-C is how a run with no count ends.
    }
    System.out.println(answers + " answered");
    return answers > 0 ? 0 : 1;
  }

  private long ping(RdsSocket socket, InetSocketAddress peer) throws InterruptedException {
    ByteBuffer empty = ByteBuffer.allocate(0);
    long start = System.nanoTime();
    socket.send(empty, peer);
    try {
      NodeChoice.receive(socket, empty, new Envelope(), Duration.ofNanos((long) (timeout * 1e9)));
      return System.nanoTime() - start;
    } finally {
      // The close would wait for an unanswered ping to be delivered.
      socket.cancel(peer);
    }
  }
}
