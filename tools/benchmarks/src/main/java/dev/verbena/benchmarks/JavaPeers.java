package dev.verbena.benchmarks;

import dev.verbena.benchmarks.Measurement.Figure;
import dev.verbena.benchmarks.programs.AeronIpc;
import dev.verbena.benchmarks.programs.IdleConnection;
import dev.verbena.benchmarks.programs.NioStream;
import dev.verbena.benchmarks.programs.PlainCopy;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The measurements that run a program of this module. */
final class JavaPeers {
  private static final List<String> AERON_FLAGS =
      List.of(
          "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
          "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
          "-Dagrona.disable.bounds.checks=true",
          "-Daeron.pre.touch.mapped.memory=true");

  // A thread that ended in mid-measurement would take its time with it.
  private static final List<String> IDLE_FLAGS = List.of("-XX:-UseDynamicNumberOfCompilerThreads");

  private static final Duration TIME_TO_SETTLE = Duration.ofMillis(700);

  private JavaPeers() {}

  static Measurement copy() {
    return new Measurement(
        "a plain copy",
        "1 MiB",
        seconds -> client(List.of(), PlainCopy.class, Double.toString(seconds)));
  }

  static Measurement nioStream() {
    return of("an NIO stream", NioStream.class, "1 MiB");
  }

  /** A program that is a server when given the test alone, and its client when given more. */
  static Measurement of(String label, Class<?> program, String test) {
    return new Measurement(
        label,
        program.getSimpleName() + " " + test,
        seconds -> pair(List.of(), program, test, seconds));
  }

  /** The test is {@code latency} or {@code rate}, then a colon and the size of a message. */
  static Measurement aeron(String test) {
    return new Measurement(
        "Aeron IPC", test, seconds -> pair(AERON_FLAGS, AeronIpc.class, test, seconds));
  }

  /** The share of one core that two whole JVMs use, each blocked on its completion queue. */
  static Measurement idle(String device) {
    return new Measurement("verbena", "idle on " + device, seconds -> idle(device, seconds));
  }

  private static Figure idle(String device, double seconds)
      throws IOException, InterruptedException {
    String program = IdleConnection.class.getName();
    try (Child server = Child.java(IDLE_FLAGS, program, List.of(device));
        Child client =
            Child.java(IDLE_FLAGS, program, List.of(device, server.awaitLine("ready")))) {
      client.awaitLine("ready");
      Thread.sleep(TIME_TO_SETTLE);
      return Figure.of(percentOfACore(server, client, 2 * seconds));
    }
  }

  static double percentOfACore(Child server, Child client, double seconds)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    long before = server.cpuNs() + client.cpuNs();
    Thread.sleep(Duration.ofNanos((long) (seconds * 1e9)));
    long used = server.cpuNs() + client.cpuNs() - before;
    return 100.0 * (double) used / (double) (System.nanoTime() - start);
  }

  private static Figure pair(List<String> flags, Class<?> program, String test, double seconds)
      throws IOException, InterruptedException {
    try (Child server = Child.java(flags, program.getName(), List.of(test))) {
      return client(flags, program, test, server.awaitLine("ready"), Double.toString(seconds));
    }
  }

  private static Figure client(List<String> flags, Class<?> program, String... arguments)
      throws IOException, InterruptedException {
    try (Child client = Child.java(flags, program.getName(), List.of(arguments))) {
      client.finish();
      List<String> words = NativePair.words(client.awaitLine("figure"));
      return new Figure(Double.parseDouble(words.getFirst()), Double.parseDouble(words.getLast()));
    }
  }

  /** A program that is both ends. It gets the seconds to run after its arguments. */
  static Measurement alone(String label, Class<?> program, String... arguments) {
    return new Measurement(
        label,
        String.join(" ", arguments),
        seconds ->
            client(
                List.of(),
                program,
                Stream.concat(Stream.of(arguments), Stream.of(Double.toString(seconds)))
                    .toArray(String[]::new)));
  }
}
