package dev.verbena.benchmarks;

import dev.verbena.benchmarks.Measurement.Figure;
import java.io.IOException;
import java.util.List;

/**
 * Runs a server and its client, each in a JVM that starts in its own way.
 *
 * @param host the server's address
 * @param server the command that starts the server's JVM, up to its main class
 */
record TwoEnds(String host, List<String> server, List<String> client) {
  private static final String CLI = "dev.verbena.cli.Main";

  static TwoEnds onLoopback(String... flags) {
    List<String> jvm = Child.jvm(List.of(), List.of(flags));
    return new TwoEnds("127.0.0.1", jvm, jvm);
  }

  /** Returns the bandwidth of a test of {@code verbena bench}, with options for each end. */
  Figure bench(String test, String serverOptions, String clientOptions, double seconds)
      throws IOException, InterruptedException {
    try (Child serving = startBench(server, "--listen " + host + ":0 " + serverOptions)) {
      String address = NativePair.words(serving.awaitLine("listening on")).getFirst();
      String line =
          "%s --connect %s %s --json --seconds %s".formatted(test, address, clientOptions, seconds);
      try (Child asking = startBench(client, line)) {
        return Verbena.parse(asking.finish(), "gb_per_s");
      }
    }
  }

  /** Runs a program that is a server when given the test alone, and its client when given more. */
  Figure program(Class<?> program, String test, double seconds)
      throws IOException, InterruptedException {
    String name = program.getName();
    try (Child serving = Child.start(server, name, List.of(test));
        Child asking =
            Child.start(
                client,
                name,
                List.of(test, serving.awaitLine("ready"), Double.toString(seconds)))) {
      return asking.result();
    }
  }

  private static Child startBench(List<String> jvm, String line) throws IOException {
    return Child.start(jvm, CLI, NativePair.words("bench " + line));
  }
}
