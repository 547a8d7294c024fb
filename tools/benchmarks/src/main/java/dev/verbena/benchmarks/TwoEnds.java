package dev.verbena.benchmarks;

import dev.verbena.benchmarks.Measurement.Figure;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Runs a server and its client, each in a JVM that starts in its own way.
 *
 * @param host the server's address
 * @param server the command that starts the server's JVM, up to its main class
 */
record TwoEnds(String host, List<String> server, List<String> client) {
  private static final String CLI = "dev.verbena.cli.Main";

  static TwoEnds onLoopback(String... flags) {
    return new TwoEnds("127.0.0.1", java("", flags), java("", flags));
  }

  /** Returns a command for a JVM like this one, after the words of a launcher, if any. */
  static List<String> java(String launcher, String... flags) {
    List<String> command = new ArrayList<>();
    if (!launcher.isEmpty()) {
      command.addAll(NativePair.words(launcher));
    }
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of(flags));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    return command;
  }

  /** Returns the bandwidth of a test of {@code verbena bench}, with options for each end. */
  Figure bench(String test, String serverOptions, String clientOptions, double seconds)
      throws IOException, InterruptedException {
    try (Child serving = start(server, CLI + " bench --listen " + host + ":0 " + serverOptions)) {
      String address = NativePair.words(serving.awaitLine("listening on")).getFirst();
      String line =
          "%s bench %s --connect %s %s --json --seconds %s"
              .formatted(CLI, test, address, clientOptions, seconds);
      try (Child asking = start(client, line)) {
        return Verbena.parse(asking.finish(), "gb_per_s");
      }
    }
  }

  /** Runs a program that is a server when given the test alone, and its client when given more. */
  Figure program(Class<?> program, String test, double seconds)
      throws IOException, InterruptedException {
    String line = program.getName() + " " + test;
    try (Child serving = start(server, line);
        Child asking = start(client, line + " " + serving.awaitLine("ready") + " " + seconds)) {
      asking.finish();
      return Figure.of(Double.parseDouble(NativePair.words(asking.awaitLine("figure")).getFirst()));
    }
  }

  private static Child start(List<String> jvm, String line) throws IOException {
    List<String> command = new ArrayList<>(jvm);
    command.addAll(NativePair.words(line));
    return new Child(command, Map.of());
  }
}
