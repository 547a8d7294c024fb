package dev.verbena.cli.bench;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.Capability;
import dev.verbena.core.Device;
import dev.verbena.core.Limit;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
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
  private static final long LARGE = 1 << 20;
  private static final long SMALL = 8;
  private static final int STANDARD_BATCH = 64;
  private static final long STANDARD_READS = 10_000;
  private static final int MOST_SECONDS = 86_400;

  // The default depth keeps about this much in flight, within these bounds.
  private static final long BYTES_IN_FLIGHT = 4 << 20;
  private static final int LEAST_DEPTH = 2;
  private static final int MOST_DEPTH = 512;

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
      description = "Or else about how long to time each test. The default is 1.")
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

  @Option(names = "--json", description = "Print one JSON object for each test.")
  boolean json;

  @Mixin DeviceChoice devices = new DeviceChoice();

  private record Entry(Plan plan, OptionalLong iterations) {}

  @Override
  public Integer call() throws InterruptedException {
    checkUsage();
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
    if (verb != null) {
      // Making the plan checks it, before any process is started.
      var _ = chosenPlan(verb, MOST_DEPTH);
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
    InetAddress address = devices.ownAddress();
    try (Device device = devices.open(address);
        PeerProcess peer = new PeerProcess(device.name(), address, devices.settings())) {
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
    Duration length = Duration.ofNanos((long) (Objects.requireNonNullElse(seconds, 1.0) * 1e9));
    try (BenchClient client = new BenchClient(device, server)) {
      for (Entry test : tests(device)) {
        if (verb == null
            && test.plan().verb() == Verb.ATOMIC
            && !device.supports(Capability.ATOMICS)) {
          report.skip(test.plan(), device.name() + " has no atomics");
          continue;
        }
        Result result = client.run(test.plan(), test.iterations(), length);
        report.add(result);
        if (!result.verified()) {
          client.finish();
          throw Failures.corrupt("the " + test.plan().title() + " test left the wrong bytes");
        }
      }
      client.finish();
    }
  }

  private List<Entry> tests(Device device) {
    // A stream's receiver posts twice the depth.
    int mostDepth = Math.clamp(device.limit(Limit.QUEUE_DEPTH) / 2, LEAST_DEPTH, MOST_DEPTH);
    OptionalLong count = iterations == null ? OptionalLong.empty() : OptionalLong.of(iterations);
    if (verb != null) {
      return List.of(new Entry(chosenPlan(verb, mostDepth), count));
    }
    List<Entry> tests = new ArrayList<>();
    OptionalLong reads =
        count.isPresent() || seconds != null ? count : OptionalLong.of(STANDARD_READS);
    tests.add(new Entry(new Plan(Verb.READ, false, LARGE, 2, 1), reads));
    for (Verb each : List.of(Verb.WRITE, Verb.SEND)) {
      tests.add(new Entry(new Plan(each, false, LARGE, usualDepth(LARGE, mostDepth), 1), count));
    }
    tests.add(
        new Entry(
            new Plan(Verb.SEND, false, SMALL, mostDepth, Math.min(STANDARD_BATCH, mostDepth)),
            count));
    for (Verb each : Verb.values()) {
      tests.add(new Entry(new Plan(each, false, SMALL, mostDepth, 1), count));
    }
    for (Verb each : Verb.values()) {
      tests.add(new Entry(new Plan(each, true, SMALL, 1, 1), count));
    }
    return tests;
  }

  private Plan chosenPlan(Verb chosen, int mostDepth) {
    long bytes = Objects.requireNonNullElse(size, latency || chosen == Verb.ATOMIC ? SMALL : LARGE);
    int together = Objects.requireNonNullElse(batch, 1);
    int usual =
        latency ? 1 : Math.clamp(2L * together, usualDepth(bytes, mostDepth), Plan.MAX_DEPTH);
    return new Plan(chosen, latency, bytes, Objects.requireNonNullElse(depth, usual), together);
  }

  private static int usualDepth(long bytes, int mostDepth) {
    return Math.clamp(BYTES_IN_FLIGHT / Math.max(1, bytes), LEAST_DEPTH, mostDepth);
  }
}
