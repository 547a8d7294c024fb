package dev.verbena.programs;

import dev.verbena.programs.workloads.Meter;
import dev.verbena.programs.workloads.Sample;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The processes of one run of one program, all with the agent or all without. */
final class Run implements AutoCloseable {
  static final String CLASS_PATH = System.getProperty("java.class.path");

  private static final Duration SETUP_TIME = Duration.ofMinutes(3);

  /** Added to that of every process started from now on. */
  final Map<String, String> environment = new HashMap<>();

  private final Path logs;
  private final Path data;
  private final int firstSeconds;
  private final int seconds;
  private final List<Child> children = new CopyOnWriteArrayList<>();
  private final Thread killAtExit = new Thread(this::kill);

  /**
   * Leaves each process's output in a folder.
   *
   * @param seconds for each figure; 0 checks the results and the path, and times nothing
   */
  Run(Path logs, @Nullable Path agent, int firstSeconds, int seconds) throws IOException {
    this.logs = Files.createDirectories(logs);
    this.firstSeconds = firstSeconds;
    this.seconds = seconds;
    data = Files.createTempDirectory(logs, "data").toAbsolutePath();
    // As "verbena run" does, so that the JVMs that a program starts have the agent too.
    String inherited = System.getenv().getOrDefault("JAVA_TOOL_OPTIONS", "");
    String flag = agent == null ? "" : " \"-javaagent:" + agent.toAbsolutePath() + '"';
    environment.put(
        "JAVA_TOOL_OPTIONS",
        inherited
            + flag
            + (seconds == 0 ? " -XX:TieredStopAtLevel=1 -Dverbena.agent.eager=true" : ""));
    Runtime.getRuntime().addShutdownHook(killAtExit);
  }

  static String freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return String.valueOf(socket.getLocalPort());
    }
  }

  /** Returns the command for a JVM, given its flags, its main class and its arguments. */
  static List<String> java(String classPath, String... words) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return Stream.concat(Stream.of(java, "-cp", classPath), Stream.of(words)).toList();
  }

  static List<String> join(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(file);
        }
      }
    }
  }

  /** Returns a folder that is deleted afterwards. */
  Path data() {
    return data;
  }

  Child start(String name, List<String> command) throws IOException {
    Path log = logs.resolve(name + ".log");
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(environment);
    Child child =
        new Child(
            name, builder.redirectErrorStream(true).redirectOutput(log.toFile()).start(), log);
    children.add(child);
    return child;
  }

  /** Runs a command to its end, and returns its output. */
  String execute(String name, List<String> command) throws IOException, InterruptedException {
    return start(name, command).awaitSuccess(SETUP_TIME);
  }

  /** Runs a client that has a {@link Meter}. */
  List<Sample> measure(List<String> command) throws IOException, InterruptedException {
    List<String> timed = new ArrayList<>(command);
    timed.addAll(
        command.indexOf("-cp"),
        List.of(
            "-D" + Meter.FIRST_SECONDS + "=" + firstSeconds,
            "-D" + Meter.SECONDS_EACH + "=" + seconds));
    String output =
        start("client", timed).awaitSuccess(SETUP_TIME.plusSeconds(firstSeconds + 10L * seconds));
    return output.lines().flatMap(line -> Sample.parse(line).stream()).toList();
  }

  @Override
  public void close() throws IOException {
    kill();
    Runtime.getRuntime().removeShutdownHook(killAtExit);
    delete(data);
  }

  private void kill() {
    List.copyOf(children).reversed().forEach(Child::kill);
  }
}
