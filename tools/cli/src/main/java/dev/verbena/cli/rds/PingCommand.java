package dev.verbena.cli.rds;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.UsageException;
import dev.verbena.rds.Envelope;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Callable;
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
      description = "How many pings. The default is until Ctrl-C.")
  long count = Long.MAX_VALUE;

  @Option(names = "-I", paramLabel = "ADDR", description = "The local address.")
  @Nullable String local;

  @Option(names = "-i", paramLabel = "S", description = "Seconds between pings. The default is 1.")
  double interval = 1;

  @Option(
      names = "--timeout",
      paramLabel = "S",
      description = "Seconds to wait for an answer. The default is 10.")
  double timeout = 10;

  @Mixin NodeChoice nodes = new NodeChoice();

  @Override
  public Integer call() {
    UsageException.require(count >= 1, "-c must be at least 1");
    UsageException.require(
        interval >= 0 && timeout > 0, "-i must be at least 0, and --timeout above 0");
    InetSocketAddress peer = Addresses.resolve(host, 0);
    long answers = 0;
    try (RdsNode node = nodes.openFor(peer.getAddress(), local)) {
      RdsSocket socket = node.bind(0);
      while (answers < count) {
        Thread.sleep(answers == 0 ? Duration.ZERO : Duration.ofNanos((long) (interval * 1e9)));
        long nanos = ping(socket, peer);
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
    NodeChoice.receive(socket, empty, new Envelope(), Duration.ofNanos((long) (timeout * 1e9)));
    return System.nanoTime() - start;
  }
}
