package dev.verbena.cli.rds;

import dev.verbena.cli.rds.Stress.Flag;
import dev.verbena.cli.rds.Stress.Pace;
import dev.verbena.cli.stat.Subject;
import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.UsageException;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsNodeMXBean;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedByInterruptException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import javax.management.JMException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Requests and answers between two nodes, on many sockets at once. */
@Command(
    name = "rds-stress",
    sortOptions = false,
    description =
        "Load two RDS nodes. The end with -s is active, and chooses the sizes. It talks to rds-tools' rds-stress.")
public final class StressCommand implements Callable<Integer> {
  @Option(
      names = {"-r", "--recv-addr"},
      paramLabel = "ADDR",
      description =
          "The local address. The passive end's default is whichever the active one calls.")
  @Nullable String local;

  @Option(
      names = {"-s", "--send-addr"},
      paramLabel = "HOST",
      description = "Be the active end, towards this node.")
  @Nullable String host;

  @Option(
      names = {"-p", "--port"},
      paramLabel = "PORT",
      description =
          "The passive end's TCP port. The tasks have the next RDS ports. The default is 4000.")
  int port = 4000;

  @Option(
      names = {"-t", "--tasks"},
      paramLabel = "TASKS",
      description = "Sockets at each end. Each loads all of the peer's. The default is 1.")
  int tasks = 1;

  @Option(
      names = {"-d", "--depth"},
      paramLabel = "DEPTH",
      description = "Requests in flight from each task to each. The default is 1.")
  int depth = 1;

  @Option(
      names = {"-q", "--req-bytes"},
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "Bytes in a request. The default is 1024.")
  long request = 1024;

  @Option(
      names = {"-a", "--ack-bytes"},
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "Bytes in an acknowledgement. The default is the least: 63, or 96 on IPv6.")
  long answer;

  @Option(
      names = {"-o", "--one-way"},
      description = "Only the active end sends requests.")
  boolean oneWay;

  @Option(
      names = {"-D", "--rdma-bytes"},
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "Bytes moved by RDMA for each request. The default is 0.")
  long rdma;

  @Option(
      names = {"-I", "--rdma-buffers"},
      paramLabel = "COUNT",
      description = "Move this many times as much. The default is 1.")
  int buffers = 1;

  @Option(
      names = {"-M", "--rdma-mode"},
      paramLabel = "0|1|2",
      description = "Read and write in turn (the default), only read, or only write.")
  int mode;

  @Option(
      names = {"-v", "--verify"},
      description = "Check the bytes. Lengths and order are always checked.")
  boolean verifies;

  @Option(
      names = {"-T", "--time"},
      paramLabel = "S",
      description = "Seconds to run, or 0 for until Ctrl-C. The default is 10.")
  double seconds = 10;

  @Option(
      names = "--always-bursty",
      description = "Each task fills its queues, and waits for all the answers, in turn.")
  boolean bursty;

  @Option(
      names = "--sync-always-bursty",
      description = "The same, with the tasks of an end in step.")
  boolean burstyTogether;

  @Option(
      names = "--abort-after",
      paramLabel = "S",
      description = "Leave in the middle of the requests after so many seconds, and exit with 1.")
  int abortAfter;

  @Option(
      names = "--cancel-sent-to",
      description = "Ctrl-C leaves in the same way. Show how long cancelling what is queued takes.")
  boolean cancels;

  @Option(
      names = "--reset",
      description = "Only break the connection from the process --pid to the node at -s.")
  boolean resets;

  @Option(names = "--pid", paramLabel = "PID", description = "The process for --reset.")
  @Nullable Long pid;

  @Option(
      names = "--connect-retries",
      paramLabel = "COUNT",
      description = "Call the passive end so many more times, a second apart.")
  int retries;

  @Option(
      names = {"-z", "--report-summary"},
      description = "Print only the averages at the end.")
  boolean summaryOnly;

  @Option(
      names = {"-c", "--report-cpu"},
      description = "Show how busy this host's processors are.")
  boolean cpu;

  @Option(
      names = {"-V", "--trace"},
      description = "Print a line for each message.")
  boolean traces;

  @Option(names = "--show-params", description = "Print the sizes first.")
  boolean showsParameters;

  @Option(
      names = "--show-perfdata",
      description = "Print each second's row as comma-separated values, after '::'.")
  boolean showsPerfdata;

  @Option(names = "--show-histogram", description = "Print a histogram of the round trips.")
  boolean histogram;

  @Option(
      names = "--show-outliers",
      paramLabel = "US",
      description = "Report each round trip of more microseconds.")
  long outliersUs = Long.MAX_VALUE;

  @Mixin PeerTuning tuning = new PeerTuning();
  @Mixin NodeChoice nodes = new NodeChoice();

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException, JMException {
    Addresses.port(port);
    UsageException.require(seconds >= 0 && seconds <= Integer.MAX_VALUE, "-T must be 0 or more");
    UsageException.require(abortAfter >= 0, "--abort-after must be 0 or more");
    UsageException.require(resets || pid == null, "--pid goes with --reset");
    nodes.check();
    try {
      if (resets) {
        reset();
      } else if (host == null) {
        serve();
      } else {
        drive(Addresses.resolve(host, port));
      }
    } catch (ClosedByInterruptException _) {
      System.out.println("0 requests on 0 task(s)");
    }
    return 0;
  }

  private void serve() throws IOException, InterruptedException, ExecutionException {
    InetSocketAddress address =
        local == null ? new InetSocketAddress(port) : Addresses.resolve(local, port);
    // With an address, the node answers pings while it waits, and a mistake shows at once.
    try (RdsNode early =
        address.getAddress().isAnyLocalAddress() ? null : nodes.open(address.getAddress())) {
      StressControl.Call call = StressControl.await(address, nodes.tls());
      int type = call.stress().later().typeOfService();
      RdsNode kept = type == nodes.typeOfService ? early : null;
      if (early != null && kept == null) {
        early.close();
      }
      // The control connection closes first, since the active end waits for that.
      try (RdsNode node = kept != null ? kept : nodes.open(call.control().ownAddress(), type);
          StressControl control = call.control()) {
        run(call.stress(), node, control, false).follow();
      }
    }
  }

  /** rds-tools asks the kernel. Here a connection belongs to the process that has the node. */
  private void reset() throws IOException, JMException {
    if (host == null || pid == null) {
      throw new UsageException(
          "--reset needs the peer as -s, and the process that has the connection as --pid. "
              + Subject.choices());
    }
    String peer = NodeChoice.address(host).getHostAddress();
    String own = local == null ? null : NodeChoice.address(local).getHostAddress();
    boolean found = false;
    try (Subject subject = new Subject(pid)) {
      for (RdsNodeMXBean node : InfoCommand.nodesOf(subject)) {
        found |= (own == null || own.equals(node.getAddress())) && node.reset(peer);
      }
    }
    if (!found) {
      throw new IOException(
          "Process %d has no such connection to %s.\nSee what it has with 'verbena rds-info %d'."
              .formatted(pid, peer, pid));
    }
  }

  private void drive(InetSocketAddress peer)
      throws IOException, InterruptedException, ExecutionException {
    Stress stress = plan(peer.getAddress());
    try (RdsNode node = nodes.openFor(peer.getAddress(), local);
        StressControl control = StressControl.connect(node.address(), peer, retries, nodes.tls())) {
      run(stress, node, control, true).drive(Duration.ofNanos((long) Math.ceil(seconds * 1e9)));
    }
  }

  private Stress plan(InetAddress peer) {
    Set<Flag> flags = EnumSet.noneOf(Flag.class);
    tuning.addTo(flags);
    PeerTuning.add(flags, Flag.SUMMARY_ONLY, summaryOnly);
    PeerTuning.add(flags, Flag.TRACE, traces);
    PeerTuning.add(flags, Flag.VERIFY, verifies);
    PeerTuning.add(flags, Flag.SHOW_PARAMS, showsParameters);
    PeerTuning.add(flags, Flag.SHOW_PERFDATA, showsPerfdata);
    PeerTuning.add(flags, Flag.ONE_WAY, oneWay);
    return new Stress(
        depth,
        narrow(request),
        answer == 0 ? StressHeader.bytes(peer) : narrow(answer),
        narrow(rdma),
        port,
        tasks,
        (long) Math.ceil(seconds),
        flags,
        mode,
        buffers,
        tuning.alignment,
        new Stress.Later(
            nodes.typeOfService,
            tuning.async,
            burstyTogether ? Pace.BURSTS_TOGETHER : bursty ? Pace.BURSTS : Pace.STEADY));
  }

  private StressRun run(Stress stress, RdsNode node, StressControl control, boolean active) {
    return new StressRun(
        stress,
        node,
        control,
        active,
        new StressReport.Extras(cpu, histogram, outliersUs),
        new StressRun.Abort(abortAfter, cancels));
  }

  private static int narrow(long size) {
    return (int) Math.min(size, Integer.MAX_VALUE);
  }
}
