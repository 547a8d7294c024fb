package dev.verbena.benchmarks.programs;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.Operation;
import dev.verbena.core.Region;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/**
 * Many connections between two instances of a device, in one process. It takes the device, a test,
 * a count and the seconds to run:
 *
 * <ul>
 *   <li>{@code connect}: the time to make and close one of so many;
 *   <li>{@code memory}: what each end of so many idle ones adds to the process;
 *   <li>{@code latency}: a ping-pong on one of so many that share a completion queue;
 *   <li>{@code threads}: the round trips of so many, each with two threads that block.
 * </ul>
 */
public final class Crowd {
  private static final int DEPTH = 16;
  private static final int STEP = 200;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** One end, which answers each message or counts it. */
  private static final class End implements Consumer<Completion> {
    final Connection connection;
    final Region buffer;
    long received;

    End(Connection connection, Region buffer) {
      this.connection = connection;
      this.buffer = buffer;
      Harness.posted(connection.receive(0, buffer, 0, Long.BYTES));
      Harness.posted(connection.receive(0, buffer, 0, Long.BYTES));
    }

    @Override
    public void accept(Completion completion) {
      completion.check();
      received += completion.operation() == Operation.RECEIVE ? 1 : 0;
    }

    void send() {
      Harness.verify(connection.work(1).data(buffer, Long.BYTES, Long.BYTES).send());
    }

    void await(long count, boolean spins) throws InterruptedException {
      while (received < count) {
        if (spins) {
          connection.completions().poll(this);
        } else {
          connection.completions().await(PATIENCE, this);
        }
      }
      Harness.posted(connection.receive(0, buffer, 0, Long.BYTES));
    }
  }

  private record Pair(End client, End server) {
    void serve(boolean spins) {
      Thread.ofPlatform()
          .daemon()
          .start(
              () -> {
                try {
                  for (long count = 1; ; count++) {
                    server.await(count, spins);
                    server.send();
                  }
                } catch (InterruptedException _) {
                  // Nothing interrupts it.
                }
              });
    }

    void ask(boolean spins) throws InterruptedException {
      for (int i = 0; i < STEP; i++) {
        long count = client.received + 1;
        client.send();
        client.await(count, spins);
      }
    }

    void close() {
      client.connection.close();
      server.connection.close();
    }
  }

  private final Device near;
  private final Device far;
  private final Listener listener;
  private final Region nearBuffer;
  private final Region farBuffer;

  private Crowd(String device) {
    near = Device.open(device);
    far = Device.open(device);
    listener = far.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    nearBuffer = near.domain().allocate(2 * Long.BYTES);
    farBuffer = far.domain().allocate(2 * Long.BYTES);
  }

  public static void main(String[] arguments) throws Exception {
    Crowd crowd = new Crowd(arguments[0]);
    int count = Integer.parseInt(arguments[2]);
    switch (arguments[1]) {
      case "connect" ->
          Harness.time(arguments, () -> crowd.connect(count, false).forEach(Pair::close))
              .printRoundTrip(count);
      case "memory" -> crowd.weigh(count);
      case "latency" -> {
        Pair busy = crowd.connect(count, true).getFirst();
        busy.serve(true);
        Harness.time(arguments, () -> busy.ask(true)).printLatency(STEP);
      }
      default -> crowd.contend(arguments, count);
    }
    Runtime.getRuntime().halt(0);
  }

  private List<Pair> connect(int count, boolean shareQueues) throws InterruptedException {
    ConnectionOptions nearOptions =
        ConnectionOptions.defaults().sendDepth(DEPTH).receiveDepth(DEPTH);
    ConnectionOptions farOptions = nearOptions;
    if (shareQueues) {
      nearOptions = nearOptions.completions(near.newCompletionQueue(2 * DEPTH * count));
      farOptions = farOptions.completions(far.newCompletionQueue(2 * DEPTH * count));
    }
    List<Pair> pairs = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      End client = new End(near.newConnection(nearOptions), nearBuffer);
      End server = new End(far.newConnection(farOptions), farBuffer);
      CompletableFuture<Connection> connecting = client.connection.connectAsync(listener.address());
      server.connection.accept(listener.await(PATIENCE).orElseThrow());
      connecting.join();
      pairs.add(new Pair(client, server));
    }
    return pairs;
  }

  /** A first few pay for what a device makes once. Each has carried a message. */
  private void weigh(int count) throws InterruptedException, IOException {
    List<Pair> pairs = new ArrayList<>(used(10));
    long before = footprint();
    pairs.addAll(used(count));
    long after = footprint();
    pairs.forEach(Pair::close);
    System.out.println("figure " + (double) (after - before) / 1024 / (2 * count) + " NaN");
  }

  private List<Pair> used(int count) throws InterruptedException {
    List<Pair> pairs = connect(count, false);
    for (Pair pair : pairs) {
      pair.client.send();
      pair.server.await(1, false);
      pair.server.send();
      pair.client.await(1, false);
    }
    return pairs;
  }

  /**
   * The live heap, the native buffers, and the pages of shared memory that this process has
   * touched.
   */
  private static long footprint() throws IOException, InterruptedException {
    // What setup left behind is freed by a cleaner, after a collection.
    ManagementFactory.getMemoryMXBean().gc();
    Thread.sleep(200);
    // Only every fourth full collection leaves no dead space.
    long heap = Long.MAX_VALUE;
    for (int i = 0; i < 4; i++) {
      ManagementFactory.getMemoryMXBean().gc();
      heap = Math.min(heap, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
    }
    long shared =
        Files.readAllLines(Path.of("/proc/self/smaps_rollup")).stream()
            .filter(line -> line.startsWith("Pss_Shmem:"))
            .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
            .sum();
    return shared
        + heap
        + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
  }

  private void contend(String[] arguments, int count) throws Exception {
    List<Pair> pairs = connect(count, false);
    pairs.forEach(pair -> pair.serve(false));
    List<Callable<Boolean>> askers =
        pairs.stream()
            .<Callable<Boolean>>map(
                pair ->
                    () -> {
                      for (int i = 0; i < 5; i++) {
                        pair.ask(false);
                      }
                      return true;
                    })
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(count);
    Harness.time(
            arguments,
            () -> {
              for (Future<Boolean> asked : threads.invokeAll(askers)) {
                asked.get();
              }
            })
        .printRate(5 * STEP * count);
  }
}
