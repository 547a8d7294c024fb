package dev.verbena.benchmarks.programs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.Device;
import dev.verbena.core.Region;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A post and a poll through the public API and the whole {@code ibverbs} device, beside the same
 * two calls from C. Both go to the table of a provider that does nothing.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(CardCalls.PAIRS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(2)
@SuppressWarnings("NullAway.Init") // JMH calls open first.
public class CardCalls {
  static final int PAIRS = 1024;
  static final int BURST = 16;

  /** The stand-in never looks at it. */
  private static final InetSocketAddress PEER = new InetSocketAddress("192.0.2.1", 1);

  private final Consumer<Completion> handler = this::take;
  private MethodHandle baseline;
  private MethodHandle burstBaseline;
  private Device device;
  private Connection connection;
  private CompletionQueue completions;
  private Region data;
  private long sum;

  /** For JMH. */
  public CardCalls() {}

  /** Builds the stand-in and connects through it. */
  @Setup
  public void open() throws IOException, InterruptedException {
    SymbolLookup standIn = load("libibverbs.so.1");
    load("librdmacm.so.1");
    baseline = find(standIn, "post_and_poll");
    burstBaseline = find(standIn, "post_and_poll_bursts");
    device = Device.open("ibverbs:idle0");
    connection = device.connect(PEER);
    completions = connection.completions();
    data = device.domain().allocate(8 * BURST);
  }

  @TearDown
  public void close() {
    device.close();
  }

  @Benchmark
  public void fromC() throws Throwable {
    check((long) baseline.invokeExact((long) PAIRS));
  }

  @Benchmark
  public void fromJava() {
    sum = 0;
    for (long id = 0; id < PAIRS; id++) {
      if (!connection.work(id).data(data, 0, 8).send() || completions.poll(handler) != 1) {
        throw new IllegalStateException("A request did not complete at once");
      }
    }
    check(sum);
  }

  @Benchmark
  public void burstsFromC() throws Throwable {
    checkBursts((long) burstBaseline.invokeExact((long) PAIRS));
  }

  @Benchmark
  public void burstsFromJava() {
    sum = 0;
    for (long id = 0; id < PAIRS; id += BURST) {
      if (connection.work(id).data(data, 0, 8).sendBurst(BURST, 8) != BURST
          || completions.poll(handler) != 1) {
        throw new IllegalStateException("A burst did not complete at once");
      }
    }
    checkBursts(sum);
  }

  private void take(Completion completion) {
    completion.check();
    sum += completion.id();
  }

  private static void check(long sumOfIds) {
    if (sumOfIds != PAIRS * (PAIRS - 1L) / 2) {
      throw new IllegalStateException("The completions had the wrong ids");
    }
  }

  /** Only the last request of each burst completes. */
  private static void checkBursts(long sumOfIds) {
    long bursts = PAIRS / BURST;
    if (sumOfIds != BURST * bursts * (bursts + 1) / 2 - bursts) {
      throw new IllegalStateException("The bursts' completions had the wrong ids");
    }
  }

  private static MethodHandle find(SymbolLookup standIn, String name) {
    return Linker.nativeLinker()
        .downcallHandle(standIn.findOrThrow(name), FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
  }

  /** Once a library with this name is loaded, the system gives it to all who ask for the name. */
  private static SymbolLookup load(String name) throws IOException, InterruptedException {
    return SymbolLookup.libraryLookup(
        Cc.compile("idle_card.c", "-shared", "-fPIC", "-Wl,-soname," + name), Arena.global());
  }
}
