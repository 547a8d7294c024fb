package dev.verbena.cli.bench;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.Capability;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Reads the options, finds or starts the other end, and runs the tests. */
@Command(
    name = "bench",
    sortOptions = false,
    description = {
      "Measure bandwidth, message rate and latency between two processes.",
      "With no operation it runs the standard set. With no address it starts its own peer."
    })
public final class BenchCommand implements Callable<Integer> {
  private static final long STANDARD_READS = 10_000;
  private static final int MOST_SECONDS = 86_400;
  private static final Duration WARM_UP = Duration.ofMillis(900);
  private static final Duration STEP_OF_SWEEP = Duration.ofMillis(100);

  @Parameters(
      arity = "0..1",
      paramLabel = "OPERATION",
      description = "send, write, read or atomic.")
  @Nullable Verb verb;

  @Option(names = "--latency", description = "Time one operation at a time.")
  boolean latency;

  @Option(
      names = "--size",
      paramLabel = "N",
      converter = Sizes.class,
      description = "Bytes in an operation. The default is 1MiB, or 8 for latency and atomics.")
  @Nullable Long size;

  @Option(
      names = "--iterations",
      paramLabel = "N",
      description = "Operations to time in each test.")
  @Nullable Long iterations;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description =
          "Or else about how long to time each test. The default is 1, or 0.1 in a sweep.")
  @Nullable Double seconds;

  @Option(
      names = "--depth",
      paramLabel = "N",
      description = "Operations in flight. The default is 2 to 512, by their size.")
  @Nullable Integer depth;

  @Option(
      names = "--batch",
      paramLabel = "N",
      description = "Operations to post together. The default is 1.")
  @Nullable Integer batch;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      converter = Addresses.class,
      description = "Serve one client, which chooses the tests. Port 0 picks a free one.")
  @Nullable InetSocketAddress listen;

  @Option(
      names = "--connect",
      paramLabel = "HOST:PORT",
      converter = Addresses.class,
      description = "Use the server there.")
  @Nullable InetSocketAddress connect;

  @Option(
      names = "--sweep",
      description = "Measure latency and bandwidth at every power of two from 1 B to 8 MiB.")
  boolean sweep;

  @Option(
      names = "--report",
      paramLabel = "FILE.html",
      description = "Sweep, and write a page with charts.")
  @Nullable Path reportFile;

  @Option(names = "--json", description = "Print one JSON object for each test.")
  boolean json;

  @Mixin DeviceChoice devices = new DeviceChoice();

  private @Nullable Page page;

  @Override
  public Integer call() throws InterruptedException {
    sweep |= reportFile != null;
    checkUsage();
    page = reportFile == null ? null : new Page(reportFile);
    if (listen != null) {
      serve(Addresses.resolve(listen.getHostString(), listen.getPort()));
    } else if (connect != null) {
      InetSocketAddress server = Addresses.resolve(connect.getHostString(), connect.getPort());
      try (Device device = devices.open(server.getAddress())) {
        run(device, server);
      }
    } else {
      runWithOwnPeer();
    }
    return 0;
  }

  private void checkUsage() {
    UsageException.require(
        listen == null || connect == null, "Give --listen or --connect, not both");
    UsageException.require(
        connect == null || connect.getPort() != 0, "--connect needs the server's port, not 0");
    UsageException.require(
        iterations == null || seconds == null, "Give --iterations or --seconds, not both");
    UsageException.require(
        iterations == null || iterations >= 1, "--iterations must be at least 1");
    UsageException.require(
        seconds == null || (seconds > 0 && seconds <= MOST_SECONDS),
        "--seconds must be above 0 and at most " + MOST_SECONDS);
    if (sweep) {
      UsageException.require(
          listen == null, "The client chooses the tests: give it --sweep or --report");
      UsageException.require(
          size == null && depth == null && batch == null,
          "A sweep chooses its own --size, --depth and --batch");
      UsageException.require(verb != Verb.ATOMIC, "An atomic has one size, so it cannot be swept");
    } else if (verb != null) {
      // Making the plan checks it, before any process is started.
      var _ = chosenPlan(verb, new Programme(Programme.MOST_DEPTH));
    } else {
      UsageException.require(
          listen != null || (!latency && size == null && depth == null && batch == null),
          "--latency, --size, --depth and --batch need an operation: send, write, read or atomic");
    }
  }

  private void serve(InetSocketAddress address) {
    try (Device device = devices.open(address.getAddress());
        Listener listener = device.listen(address)) {
      System.err.println(
          "listening on " + Addresses.text(listener.address()) + " (" + device.name() + ")");
      BenchServer server = new BenchServer(device, listener);
      try {
        server.serve();
      } catch (InterruptedException _) {
        server.checkIntact();
      } finally {
        System.err.println(server.totals());
      }
    }
  }

  private void runWithOwnPeer() throws InterruptedException {
    devices.refuseTls("each end needs its own; start the two with --listen and --connect");
    InetAddress address = devices.ownAddress();
    try (Device device = devices.open(address);
        PeerProcess peer = new PeerProcess(List.of(), device.name(), address, devices.settings())) {
      InetSocketAddress server = peer.awaitAddress();
      try {
        run(device, server);
      } catch (RdmaException e) {
        if (e.reason() != RdmaException.Reason.LIMIT_EXCEEDED) {
          peer.lastWords().lines().forEach(line -> System.err.println("peer: " + line));
        }
        throw e;
      }
    }
  }

  private void run(Device device, InetSocketAddress server) throws InterruptedException {
    Report report = new Report(device.name(), json);
    Duration usual = sweep ? STEP_OF_SWEEP : Duration.ofSeconds(1);
    Duration length = seconds == null ? usual : Duration.ofNanos((long) (seconds * 1e9));
    try (BenchClient client = new BenchClient(device, server)) {
      for (Plan plan : plans(Programme.on(device))) {
        if (verb == null && plan.verb() == Verb.ATOMIC && !device.supports(Capability.ATOMICS)) {
          report.skip(plan, device.name() + " has no atomics");
          continue;
        }
        // Most steps of a sweep run code that the step before has warmed.
        Duration warmUp = sweep && plan.size() > 1 ? STEP_OF_SWEEP.multipliedBy(2) : WARM_UP;
        Result result = client.run(plan, count(report.results().isEmpty()), warmUp, length);
        report.add(result);
        if (!result.verified()) {
          client.finish();
          throw Failures.corrupt("the " + plan.title() + " test left the wrong bytes");
        }
      }
      client.finish();
    }
    if (page != null) {
      page.write(device.name(), report.results());
    }
  }

  private List<Plan> plans(Programme programme) {
    if (sweep) {
      return programme.sweep(verb, latency);
    }
    return verb == null ? programme.standard() : List.of(chosenPlan(verb, programme));
  }

  private OptionalLong count(boolean first) {
    if (iterations != null) {
      return OptionalLong.of(iterations);
    }
    boolean standardReads = first && verb == null && !sweep && seconds == null;
    return standardReads ? OptionalLong.of(STANDARD_READS) : OptionalLong.empty();
  }

  private Plan chosenPlan(Verb chosen, Programme programme) {
    long bytes =
        Objects.requireNonNullElse(
            size, latency || chosen == Verb.ATOMIC ? Programme.SMALL : Programme.LARGE);
    int together = Objects.requireNonNullElse(batch, 1);
    int usual =
        latency ? 1 : Math.clamp(2L * together, programme.usualDepth(bytes), Plan.MAX_DEPTH);
    return new Plan(chosen, latency, bytes, Objects.requireNonNullElse(depth, usual), together);
  }
}
