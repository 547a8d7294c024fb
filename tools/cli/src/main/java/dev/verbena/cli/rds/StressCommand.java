package dev.verbena.cli.rds;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Background;
import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.UsageException;
import dev.verbena.rds.Envelope;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Requests and answers between two nodes, on many sockets at once. */
@Command(
    name = "rds-stress",
    sortOptions = false,
    description = "Load two RDS nodes. The end with -s is active, and chooses the sizes.")
public final class StressCommand implements Callable<Integer> {
  private static final Duration REPORT_EVERY = Duration.ofSeconds(1);

  @Option(
      names = "-r",
      paramLabel = "ADDR",
      description = "The local address. The passive end's default is 127.0.0.1.")
  @Nullable String local;

  @Option(names = "-s", paramLabel = "HOST", description = "Be the active end, towards this node.")
  @Nullable String host;

  @Option(
      names = "-p",
      paramLabel = "PORT",
      description = "The first RDS port. The default is 4000.")
  int port = 4000;

  @Option(
      names = "-t",
      paramLabel = "TASKS",
      description = "Sockets at each end. The default is 1.")
  int tasks = 1;

  @Option(
      names = "-d",
      paramLabel = "DEPTH",
      description = "Requests in flight for each task. The default is 1.")
  int depth = 1;

  @Option(
      names = "-q",
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "Bytes in a request. The default is 1024.")
  long request = 1024;

  @Option(
      names = "-a",
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "Bytes in an acknowledgement. The default is 256.")
  long answer = 256;

  @Option(
      names = "-D",
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "Bytes written by RDMA for each request. The default is 0.")
  long rdma;

  @Option(names = "-v", description = "Check every byte. Lengths and order are always checked.")
  boolean verifies;

  @Option(names = "-T", paramLabel = "S", description = "Seconds to run. The default is 10.")
  double seconds = 10;

  @Mixin NodeChoice nodes = new NodeChoice();

  private final LongAdder done = new LongAdder();
  private volatile boolean stopped;

  @Override
  public Integer call() throws InterruptedException, ExecutionException {
    UsageException.require(port >= 2 && port <= 65000, "-p must be 2 to 65000");
    UsageException.require(seconds > 0, "-T must be above 0");
    if (host == null) {
      serve();
    } else {
      drive(Addresses.resolve(host, port));
    }
    return 0;
  }

  private void serve() throws InterruptedException, ExecutionException {
    try (RdsNode node = nodes.open(NodeChoice.address(local == null ? "127.0.0.1" : local))) {
      RdsSocket control = node.bind(port);
      System.err.println("listening on " + Addresses.text(control.address()));
      ByteBuffer plan = ByteBuffer.allocate(Stress.BYTES);
      Envelope envelope = new Envelope();
      do {
        control.receive(plan.clear(), envelope);
      } while (envelope.length() != Stress.BYTES);
      Stress stress = Stress.read(plan.flip());
      List<StressTask> all = tasks(node, stress, false);
      control.send(ByteBuffer.allocate(0), envelope.sender());
      watch(stress, all.stream().map(task -> Background.start(task::answer)).toList());
    }
  }

  private void drive(InetSocketAddress peer) throws InterruptedException, ExecutionException {
    Stress stress =
        new Stress(tasks, depth, narrow(request), narrow(answer), narrow(rdma), verifies);
    try (RdsNode node = nodes.openFor(peer.getAddress(), local)) {
      List<StressTask> all = tasks(node, stress, true);
      RdsSocket control = node.bind(port);
      control.send(stress.toBytes(), peer);
      NodeChoice.receive(control, ByteBuffer.allocate(0), new Envelope(), NodeChoice.PATIENCE);
      long start = System.nanoTime();
      BooleanSupplier goesOn =
          () -> !stopped && (double) (System.nanoTime() - start) < seconds * 1e9;
      watch(
          stress,
          IntStream.range(0, all.size())
              .mapToObj(
                  i ->
                      Background.start(
                          () ->
                              all.get(i)
                                  .ask(
                                      new InetSocketAddress(peer.getAddress(), port + 1 + i),
                                      goesOn)))
              .toList());
    }
  }

  private List<StressTask> tasks(RdsNode node, Stress stress, boolean active) {
    return IntStream.range(0, stress.tasks())
        .mapToObj(i -> new StressTask(stress, node.bind(port + 1 + i), active, done))
        .toList();
  }

  private void watch(Stress stress, List<CompletableFuture<Boolean>> running)
      throws InterruptedException, ExecutionException {
    long before = 0;
    try {
      for (Future<?> task : running) {
        while (!Background.ends(task, REPORT_EVERY)) {
          long rate = done.sum() - before;
          before += rate;
          System.out.printf(
              Locale.ROOT,
              "%d requests/s, %.1f MB/s in messages, %.1f MB/s by RDMA%n",
              rate,
              (double) rate * (stress.request() + stress.answer()) / 1e6,
              (double) rate * stress.rdma() / 1e6);
        }
      }
    } finally {
      stopped = true;
      System.out.println(done + " requests on " + stress.tasks() + " task(s)");
    }
  }

  private static int narrow(long size) {
    return (int) Math.min(size, Integer.MAX_VALUE);
  }
}
