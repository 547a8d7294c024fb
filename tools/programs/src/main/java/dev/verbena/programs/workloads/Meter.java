package dev.verbena.programs.workloads;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * Runs a client's operations and prints the samples. The first figure is also measured from its
 * very first operation, while both JVMs are cold.
 */
public final class Meter {
  /** The system property with the length of the cold measurement. */
  public static final String FIRST_SECONDS = "programs.firstSeconds";

  /** The length of each other one. With 0, each runs only until it has left TCP. */
  public static final String SECONDS_EACH = "programs.seconds";

  private static final long CHECK_NS = MILLISECONDS.toNanos(100);
  private static final long LONGEST_CHECK_NS = SECONDS.toNanos(30);

  /** What one thread repeats. */
  public interface Operation {
    /** Does it once, checks the result, and returns the bytes of data moved. */
    long run() throws Exception;

    /** Waits for what {@link #run} has left under way. */
    default void finish() throws Exception {}
  }

  private record Count(long operations, long payload) {}

  private final int seconds = Integer.getInteger(SECONDS_EACH, 0);
  private final LongSupplier fastBytes;
  private int firstSeconds = Integer.getInteger(FIRST_SECONDS, 0);
  private long fastBytesBefore;

  /** Counts this JVM's traffic. */
  public Meter() {
    this(Meter::fastBytesHere);
  }

  public Meter(LongSupplier fastBytes) {
    this.fastBytes = fastBytes;
  }

  /** Returns how much this JVM has sent and received off TCP; 0 without the agent. */
  public static long fastBytesHere() {
    try {
      MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
      ObjectName agent = new ObjectName("dev.verbena:type=Agent");
      return beans.isRegistered(agent)
          ? (Long) beans.getAttribute(agent, "FastBytesSent")
              + (Long) beans.getAttribute(agent, "FastBytesReceived")
          : 0;
    } catch (JMException e) {
      throw new IllegalStateException("Cannot read the agent's counters", e);
    }
  }

  /** Returns bytes that do not compress, and that are the same in every JVM. */
  public static byte[] data(int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(length).nextBytes(bytes);
    return bytes;
  }

  public static void check(boolean correct, String what) {
    if (!correct) {
      throw new IllegalStateException("Wrong result: " + what);
    }
  }

  /** Measures a figure, with one operation from the source for each of its threads. */
  public void measure(Figure figure, Callable<Operation> source) throws Exception {
    List<Operation> operations = new ArrayList<>();
    while (operations.size() < figure.threads()) {
      operations.add(source.call());
    }
    try (ExecutorService threads = Executors.newFixedThreadPool(figure.threads())) {
      Sample sample;
      if (seconds == 0) {
        long startNs = System.nanoTime();
        do {
          sample = sample(figure, threads, operations, CHECK_NS);
        } while (figure.leavesTcp()
            && !sample.leftTcp()
            && System.nanoTime() - startNs < LONGEST_CHECK_NS);
      } else {
        if (firstSeconds > 0) {
          Figure cold = figure.inFirst(firstSeconds);
          IO.println(sample(cold, threads, operations, SECONDS.toNanos(firstSeconds)).line());
          firstSeconds = 0;
        }
        // A warm-up.
        sample(figure, threads, operations, SECONDS.toNanos(seconds) / 3);
        sample = sample(figure, threads, operations, SECONDS.toNanos(seconds));
      }
      IO.println(sample.line());
    }
  }

  private Sample sample(
      Figure figure, ExecutorService threads, List<Operation> operations, long durationNs)
      throws Exception {
    long startNs = System.nanoTime();
    List<Callable<Count>> tasks = new ArrayList<>();
    for (Operation operation : operations) {
      tasks.add(() -> repeat(operation, startNs + durationNs));
    }
    long count = 0;
    long payload = 0;
    for (Future<Count> done : threads.invokeAll(tasks)) {
      count += done.get().operations();
      payload += done.get().payload();
    }
    double elapsed = (System.nanoTime() - startNs) / 1e9;
    long before = fastBytesBefore;
    fastBytesBefore = fastBytes.getAsLong();
    double amount = figure.inBytes() ? payload / 1e6 : (double) count;
    return new Sample(figure, amount / elapsed, payload, fastBytesBefore - before);
  }

  private static Count repeat(Operation operation, long endNs) throws Exception {
    long count = 0;
    long payload = 0;
    do {
      payload += operation.run();
      count++;
    } while (System.nanoTime() - endNs < 0);
    operation.finish();
    return new Count(count, payload);
  }
}
