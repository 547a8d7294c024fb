package dev.verbena.benchmarks.load;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.LongAdder;

/**
 * The server, given {@code LAYER DEVICE WORKLOAD}, and with {@code PORT WARM_UP_SECONDS SECONDS}
 * its client. The client prints thousands of round trips a second, and their p99 in microseconds.
 */
public final class Load {
  /** What the client does. */
  public enum Workload {
    /** Prints the milliseconds of CPU time until the first reply. */
    START(1),
    ONE(1),
    THREADS(32),
    VIRTUAL(500),
    /** Connects for each round trip. */
    CHURN(1);

    private final int connections;

    Workload(int connections) {
      this.connections = connections;
    }
  }

  /** Round trips that took this many quarters of a microsecond; the last counts all longer ones. */
  private static final int[] TIMES = new int[1 << 16];

  private static final LongAdder DONE = new LongAdder();
  private static volatile boolean timing;

  private Load() {}

  public static void main(String[] arguments) throws Exception {
    Workload workload = Workload.valueOf(arguments[2]);
    Layer layer = Layer.named(arguments[0], arguments[1]);
    ThreadFactory threads =
        workload == Workload.VIRTUAL
            ? Thread.ofVirtual().factory()
            : Thread.ofPlatform().daemon().factory();
    if (arguments.length == 3) {
      System.out.println("ready " + layer.serve(threads, workload.connections));
      System.in.transferTo(OutputStream.nullOutputStream());
    } else if (workload == Workload.START) {
      check(layer.connect(Integer.parseInt(arguments[3]), 0), 1);
      System.out.println(
          "figure "
              + ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis()
              + " 0");
    } else {
      for (int i = 0; i < workload.connections; i++) {
        int index = i;
        Layer.start(threads, () -> call(layer, workload, Integer.parseInt(arguments[3]), index));
      }
      measure(Double.parseDouble(arguments[4]), Double.parseDouble(arguments[5]));
    }
    Runtime.getRuntime().halt(0);
  }

  private static void measure(double warmUpSeconds, double seconds) throws InterruptedException {
    Thread.sleep((long) (warmUpSeconds * 1000));
    long startNs = System.nanoTime();
    long before = DONE.sum();
    timing = true;
    Thread.sleep((long) (seconds * 1000));
    timing = false;
    double rate = (double) (DONE.sum() - before) * 1e6 / (double) (System.nanoTime() - startNs);
    long slower = Arrays.stream(TIMES).asLongStream().sum() / 100;
    int quarters = TIMES.length - 1;
    while (quarters > 0 && (slower -= TIMES[quarters]) >= 0) {
      quarters--;
    }
    System.out.println("figure " + rate + " " + (quarters + 1) / 4.0);
  }

  private static void call(Layer layer, Workload workload, int port, int index) throws Exception {
    for (long number = 0; workload == Workload.CHURN; number++) {
      try (Layer.Caller caller = layer.connect(port, index)) {
        check(caller, number);
      }
    }
    Layer.Caller caller = layer.connect(port, index);
    for (long number = 0; ; number++) {
      if (workload == Workload.ONE) {
        time(caller, number);
      } else {
        check(caller, number);
      }
    }
  }

  private static void time(Layer.Caller caller, long number) throws Exception {
    long startNs = System.nanoTime();
    check(caller, number);
    TIMES[(int) Math.min(TIMES.length - 1, (System.nanoTime() - startNs) / 250)] += timing ? 1 : 0;
  }

  private static void check(Layer.Caller caller, long number) throws Exception {
    if (caller.roundTrip(number) != number) {
      throw new IOException("The reply is not what was sent");
    }
    DONE.increment();
  }
}
