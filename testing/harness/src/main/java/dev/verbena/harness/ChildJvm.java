package dev.verbena.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** A JVM that a test starts, talks to by lines, stops and kills. */
public final class ChildJvm implements AutoCloseable {
  private final Process process;

  /** Starts a main class, through a launcher such as {@code prlimit} if one is given. */
  public ChildJvm(List<String> launcher, Class<?> main, Object... arguments) throws IOException {
    List<String> command = new ArrayList<>(launcher);
    Collections.addAll(
        command,
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "--enable-native-access=ALL-UNNAMED",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-cp",
        System.getProperty("java.class.path"),
        main.getName());
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  public ChildJvm(Class<?> main, Object... arguments) throws IOException {
    this(List.of(), main, arguments);
  }

  /** Returns the next line that it prints. */
  public String readLine() throws InterruptedException, ExecutionException, TimeoutException {
    return Waits.result(
        Waits.aside(
            () -> Objects.requireNonNull(process.inputReader().readLine(), "The child has ended")));
  }

  public void writeLine(String line) throws IOException {
    process.outputWriter().append(line).append('\n').flush();
  }

  /** Sends a signal, such as STOP or CONT. */
  public void signal(String name) throws IOException, InterruptedException {
    new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor();
  }

  /** Waits for it to end by itself, and returns its exit code. */
  public int awaitExit() throws InterruptedException {
    if (!process.waitFor(Waits.PATIENCE)) {
      throw new AssertionError("The child does not exit");
    }
    return process.exitValue();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
