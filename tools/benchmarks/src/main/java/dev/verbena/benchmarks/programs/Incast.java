package dev.verbena.benchmarks.programs;

import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.Region;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Senders that keep messages of a mebibyte flowing to one receiver on roce, which counts them. */
public final class Incast {
  private static final int DEPTH = 4;
  private static final int RECEIVES = 4 * DEPTH;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** The senders' compilers share the cores with all of them. */
  private static final double WARM_UP_SECONDS_EACH = 1.5;

  private Incast() {}

  /** Takes {@code receive SENDERS SECONDS}, and prints each sender's GB/s; or {@code send PORT}. */
  public static void main(String[] arguments) throws Exception {
    byte[] bytes = new byte[Harness.LARGE];
    new SplittableRandom(1).nextBytes(bytes);
    int number = Integer.parseInt(arguments[1]);
    try (Device device = Device.open("roce")) {
      if (arguments[0].equals("send")) {
        send(device, number, MemorySegment.ofArray(bytes));
      } else {
        receive(device, number, Double.parseDouble(arguments[2]), MemorySegment.ofArray(bytes));
      }
    } catch (RuntimeException e) {
      System.err.println(e);
      System.exit(1);
    }
    System.exit(0);
  }

  private static void send(Device device, int port, MemorySegment data) throws Exception {
    Region source = device.domain().allocate(data.byteSize());
    source.memory().copyFrom(data);
    Connection connection =
        device.connect(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
            ConnectionOptions.defaults());
    Harness.ready("to send");
    for (int room = DEPTH; ; room = connection.completions().await(PATIENCE, Completion::check)) {
      for (int i = 0; i < room; i++) {
        Harness.verify(connection.work(0).data(source, 0, source.size()).send());
      }
    }
  }

  private static void receive(Device device, int senders, double seconds, MemorySegment data)
      throws Exception {
    CompletionQueue arrivals = device.newCompletionQueue(senders * RECEIVES);
    ConnectionOptions options =
        ConnectionOptions.defaults().receiveDepth(RECEIVES).receiveCompletions(arrivals);
    Connection[] connections = new Connection[senders];
    Region[] buffers = new Region[senders];
    try (Listener listener =
        device.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
      Harness.ready(listener.address().getPort());
      for (int i = 0; i < senders; i++) {
        buffers[i] = device.domain().allocate(data.byteSize());
        connections[i] = device.newConnection(options);
        connections[i].accept(listener.await(PATIENCE).orElseThrow());
      }
    }
    for (int i = 0; i < senders * RECEIVES; i++) {
      int sender = i % senders;
      Harness.verify(connections[sender].receive(sender, buffers[sender], 0, data.byteSize()));
    }
    long[] counts = new long[senders];
    Consumer<Completion> count =
        done -> {
          done.check();
          int sender = (int) done.id();
          counts[sender]++;
          Harness.verify(connections[sender].receive(sender, buffers[sender], 0, data.byteSize()));
        };
    take(arrivals, count, Math.min(WARM_UP_SECONDS_EACH * (senders + 1), 10 * seconds));
    Arrays.fill(counts, 0);
    double elapsedNs = (double) take(arrivals, count, seconds);
    for (int i = 0; i < senders; i++) {
      Harness.verify(counts[i] == 0 || buffers[i].memory().mismatch(data) < 0);
    }
    System.out.println(
        Arrays.stream(counts)
            .mapToObj(each -> Double.toString((double) (each * data.byteSize()) / elapsedNs))
            .collect(Collectors.joining(" ", "figure ", "")));
  }

  /** Returns the nanoseconds that it took. */
  private static long take(CompletionQueue arrivals, Consumer<Completion> count, double seconds)
      throws InterruptedException {
    long start = System.nanoTime();
    do {
      Harness.verify(arrivals.await(PATIENCE, count) > 0);
    } while (System.nanoTime() - start < (long) (seconds * 1e9));
    return System.nanoTime() - start;
  }
}
