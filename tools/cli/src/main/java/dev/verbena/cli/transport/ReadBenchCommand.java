package dev.verbena.cli.transport;

import dev.verbena.cli.support.Background;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.Role;
import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.TestData;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.Access;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.Peer;
import dev.verbena.transport.RemoteBuffer;
import dev.verbena.transport.Transport;
import dev.verbena.transport.TransportOptions;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * mooshika's read benchmark. The client sends the location of 1 MiB, the server reads it again and
 * again with two reads in flight, and then sends one byte to say that it has finished.
 */
@Command(
    name = "bench_rdma",
    sortOptions = false,
    description =
        "Time the server's reads of the client's memory. It talks to mooshika's bench_rdma.")
public final class ReadBenchCommand implements Callable<Integer> {
  private static final int IN_FLIGHT = 2;
  private static final long SEED = 1235;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @Mixin Role role = new Role();

  @Option(
      names = "-n",
      paramLabel = "COUNT",
      description = "How many reads the server makes. The default is 10000.")
  long count = 10_000;

  @Mixin DeviceChoice devices = new DeviceChoice();

  private CompletableFuture<Buffer> message = new CompletableFuture<>();

  @Override
  public Integer call() throws InterruptedException, ExecutionException {
    UsageException.require(count >= 1, "-n must be at least 1");
    InetSocketAddress address = role.address(PeerSetup.PORT);
    try (Transport transport = Transport.open(devices.choices(), TransportOptions.defaults())) {
      Peer peer =
          PeerSetup.meet(
              transport,
              role.isServer(),
              address,
              made -> message = made.receiveAsync(transport.allocate(RemoteBuffer.BYTES)));
      if (role.isServer()) {
        read(transport, peer);
      } else {
        lend(transport, peer);
      }
    }
    return 0;
  }

  private void lend(Transport transport, Peer peer)
      throws InterruptedException, ExecutionException {
    Buffer lent = transport.allocate(PeerSetup.LARGEST, Access.REMOTE_READ);
    TestData.fill(lent.memory(), SEED);
    peer.send(transport.allocate(RemoteBuffer.BYTES).set(peer.locate(lent)));
    System.err.println("The server is reading.");
    message.get();
    System.out.println("The server has finished.");
  }

  private void read(Transport transport, Peer peer)
      throws InterruptedException, ExecutionException {
    RemoteBuffer source = location();
    Queue<CompletableFuture<Buffer>> reads = new ArrayDeque<>();
    Buffer[] buffers = new Buffer[(int) Math.min(IN_FLIGHT, count)];
    Arrays.setAll(buffers, _ -> transport.allocate(source.size()));
    for (Buffer buffer : buffers) {
      // A read that moved nothing must not pass for one of zeros.
      buffer.memory().fill((byte) -1);
    }
    long startNs = System.nanoTime();
    for (long posted = 0; posted < count || !reads.isEmpty(); ) {
      if (posted < count && reads.size() < buffers.length) {
        reads.add(peer.readAsync(buffers[(int) (posted++ % buffers.length)], source));
      } else {
        reads.remove().get();
      }
    }
    long nanos = System.nanoTime() - startNs;
    for (Buffer buffer : buffers) {
      check(buffer.memory());
    }
    peer.send(transport.allocate(1));
    System.out.printf(
        Locale.ROOT,
        "%d reads of %s on %s in %.2f s: %.2f GB/s%n",
        count,
        Sizes.text(source.size()),
        peer.device(),
        (double) nanos / 1e9,
        (double) count * (double) source.size() / (double) nanos);
  }

  private RemoteBuffer location() throws InterruptedException, ExecutionException {
    if (Background.ends(message, PATIENCE) && message.get().length() == RemoteBuffer.BYTES) {
      RemoteBuffer source = RemoteBuffer.from(message.get());
      if (source.size() == PeerSetup.LARGEST) {
        return source;
      }
    }
    throw new RdmaException(
        Reason.PROTOCOL_ERROR,
        "The client sent no location of 1 MiB",
        "Run bench_rdma at both ends.");
  }

  /** mooshika's client lends zeros, and verbena's test data, which has none. */
  private static void check(MemorySegment read) {
    boolean zeros =
        read.elements(ValueLayout.JAVA_LONG)
            .allMatch(word -> word.get(ValueLayout.JAVA_LONG, 0) == 0);
    if (!zeros && !TestData.matches(read, SEED)) {
      throw Failures.corrupt("the bytes that were read are not the client's");
    }
  }
}
