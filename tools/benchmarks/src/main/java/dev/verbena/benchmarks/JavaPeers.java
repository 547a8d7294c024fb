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
  private static final String[] AERON_FLAGS = {
    "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
    "--add-opens=java.base/java.util.zip=ALL-UNNAMED",
    "-Dagrona.disable.bounds.checks=true",
    "-Daeron.pre.touch.mapped.memory=true"
  };

  // A thread that ended in mid-measurement would take its time with it.
  private static final List<String> IDLE_FLAGS = List.of("-XX:-UseDynamicNumberOfCompilerThreads");

  private static final Duration TIME_TO_SETTLE = Duration.ofMillis(700);

  private JavaPeers() {}

  static Measurement copy() {
    return new Measurement("a plain copy", "1 MiB", seconds -> run(PlainCopy.class, seconds));
  }

  static Measurement nioStream() {
    return of("an NIO stream", NioStream.class, "1 MiB");
  }

  /** A program that is a server when given the test alone, and its client when given more. */
  static Measurement of(String label, Class<?> program, String test) {
    return new Measurement(
        label,
        program.getSimpleName() + " " + test,
        seconds -> TwoEnds.onLoopback().program(program, test, seconds));
  }

  /** The test is {@code latency} or {@code rate}, then a colon and the size of a message. */
  static Measurement aeron(String test) {
    return new Measurement(
        "Aeron IPC",
        test,
        seconds -> TwoEnds.onLoopback(AERON_FLAGS).program(AeronIpc.class, test, seconds));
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

  /** A program that is both ends. It gets the seconds to run after its arguments. */
  static Measurement alone(String label, Class<?> program, String... arguments) {
    return new Measurement(
        label, String.join(" ", arguments), seconds -> run(program, seconds, arguments));
  }

  private static Figure run(Class<?> program, double seconds, String... arguments)
      throws IOException, InterruptedException {
    List<String> all =
        Stream.concat(Stream.of(arguments), Stream.of(Double.toString(seconds))).toList();
    try (Child child = Child.java(List.of(), program.getName(), all)) {
      return child.result();
    }
  }
}
