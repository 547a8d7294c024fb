package dev.verbena.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.benchmarks.Measurement.Figure;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A program that is measured. Its output goes to a file, so no thread here runs beside it. */
final class Child implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final long POLL_MS = 10;
  private static final Map<String, String> PACKAGES =
      Map.of("ucx_perftest", "ucx-utils", "fi_pingpong", "libfabric-bin", "iperf3", "iperf3");

  private final String program;
  private final Path log;
  private final Process process;

  /** Something to wait for. */
  interface Condition {
    boolean holds() throws IOException;
  }

  Child(List<String> command) throws IOException {
    this(command, Map.of());
  }

  Child(List<String> command, Map<String, String> environment) throws IOException {
    program = command.getFirst();
    log = Files.createTempFile("verbena-benchmark", ".log");
    log.toFile().deleteOnExit();
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().putAll(environment);
    try {
      process = builder.start();
    } catch (IOException e) {
      String name = PACKAGES.get(program);
      throw name == null
          ? e
          : new IOException(
              program + " did not start. Install it: Debian's package is " + name + ".", e);
    }
  }

  /** Returns the command for a JVM with this one's class path and flags, so all are tuned alike. */
  static List<String> jvm(List<String> launcher, List<String> flags) {
    List<String> command = new ArrayList<>(launcher);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    return command;
  }

  /** Starts a main class in a JVM like this one, with more flags. */
  static Child java(List<String> flags, String mainClass, List<String> arguments)
      throws IOException {
    return start(jvm(List.of(), flags), mainClass, arguments);
  }

  /** Starts a main class with a command that {@link #jvm} gave. */
  static Child start(List<String> jvm, String mainClass, List<String> arguments)
      throws IOException {
    List<String> command = new ArrayList<>(jvm);
    command.add(mainClass);
    command.addAll(arguments);
    return new Child(command);
  }

  /** Ends whatever this process has started. */
  static void endAll() {
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroy);
  }

  /** Waits for the program to succeed, and returns what it printed. */
  String finish() throws IOException, InterruptedException {
    if (!process.waitFor(PATIENCE)) {
      throw failure("did not finish in " + PATIENCE.toSeconds() + " seconds");
    } else if (process.exitValue() != 0) {
      throw failure("exited with " + process.exitValue());
    }
    return output();
  }

  /** Waits for a whole line that starts with a word, and returns the rest of it. */
  String awaitLine(String word) throws IOException, InterruptedException {
    Matcher line = Pattern.compile("^" + word + " (.*)\\R", Pattern.MULTILINE).matcher("");
    await(() -> line.reset(output()).find());
    return line.group(1);
  }

  /** Waits for the line of figures, and returns its numbers. */
  double[] awaitFigures() throws IOException, InterruptedException {
    return Stream.of(awaitLine("figure").split(" ")).mapToDouble(Double::parseDouble).toArray();
  }

  /** Waits for the program to succeed, and returns its figure and what it allocated. */
  Figure result() throws IOException, InterruptedException {
    finish();
    double[] figures = awaitFigures();
    return new Figure(figures[0], figures.length > 1 ? figures[1] : Double.NaN);
  }

  /** Waits for something that the program will bring about. */
  void await(Condition condition) throws IOException, InterruptedException {
    long start = System.nanoTime();
    for (boolean alive = true;
        !condition.holds();
        alive = !process.waitFor(POLL_MS, TimeUnit.MILLISECONDS)) {
      if (!alive || System.nanoTime() - start > PATIENCE.toNanos()) {
        throw failure("did not get ready");
      }
    }
  }

  /** Returns the processor time of its living threads. The process's own total is too coarse. */
  long cpuNs() throws IOException {
    long total = 0;
    try (Stream<Path> threads =
        Files.list(Path.of("/proc", Long.toString(process.pid()), "task"))) {
      for (Path thread : threads.toList()) {
        total += cpuNs(thread);
      }
    }
    return total;
  }

  /** Returns the processor time of a thread, given its folder in {@code /proc}. */
  static long cpuNs(Path thread) throws IOException {
    String statistics = Files.readString(thread.resolve("schedstat"));
    return Long.parseLong(statistics.substring(0, statistics.indexOf(' ')));
  }

  @Override
  public void close() throws IOException {
    process.destroy();
    process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join().destroyForcibly();
    Files.deleteIfExists(log);
  }

  private String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  private IOException failure(String what) throws IOException {
    return new IOException(program + " " + what + ": " + output().strip());
  }
}
