package dev.verbena.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The command in a process of its own, as a user runs it. Closing it kills the process. */
public final class Verbena implements AutoCloseable {
  private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(100);

  private final String line;
  private final Path out = Files.createTempFile("verbena", ".out");
  private final Path err = Files.createTempFile("verbena", ".err");
  private final Process process;

  private Verbena(String line, Consumer<ProcessBuilder> adjust) throws IOException {
    this.line = line;
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    line.lines().flatMap(Pattern.compile(" +")::splitAsStream).forEach(command::add);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(Redirect.to(out.toFile()))
            .redirectError(Redirect.to(err.toFile()));
    adjust.accept(builder);
    process = builder.start();
  }

  /** Starts it with the arguments in a line. Its input is a pipe that stays open. */
  public static Verbena start(String line) throws IOException {
    return start(line, _ -> {});
  }

  /** Starts it with other streams, or another environment. */
  public static Verbena start(String line, Consumer<ProcessBuilder> adjust) throws IOException {
    return new Verbena(line, adjust);
  }

  /** Runs a command that must work, and returns its output. */
  public static String succeed(String line) throws IOException, InterruptedException {
    try (Verbena run = start(line)) {
      return run.expect(0).out();
    }
  }

  /** Runs a command that must end with a code, these words on stderr and no stack trace. */
  public static void refuse(String line, int exitCode, String words)
      throws IOException, InterruptedException {
    try (Verbena run = start(line)) {
      assertTrue(run.expect(exitCode).err().contains(words), run::toString);
    }
  }

  /** Returns what gives a command, and the JVMs that it starts, the agent. */
  public static Consumer<ProcessBuilder> underTheAgent() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("../../adapters/agent/target").toRealPath())) {
      Path jar = files.filter(file -> file.toString().matches(".*\\d[.]jar")).findAny().get();
      return builder ->
          builder
              .environment()
              .put("JAVA_TOOL_OPTIONS", "'-javaagent:" + jar + "' -Dverbena.agent.eager=true");
    }
  }

  public Process process() {
    return process;
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  /** Waits for the end, and checks its code and that no stack trace was printed unasked. */
  public Verbena expect(int exitCode) throws InterruptedException {
    assertTrue(process.waitFor(PATIENCE_NS, TimeUnit.NANOSECONDS), () -> "Hangs: " + this);
    assertEquals(exitCode, process.exitValue(), this::toString);
    assertFalse(err().contains("\n\tat ") && !line.contains("--debug"), this::toString);
    return this;
  }

  /** Waits for a server's line with "listening", and returns the port that is in it. */
  public int awaitPort() throws InterruptedException {
    return Integer.parseInt(await("listening.*[: ](\\d+)\\b(?![.:]).*\\R").group(1));
  }

  /** Waits until stderr or stdout holds a pattern. */
  public Matcher await(String regex) throws InterruptedException {
    long start = System.nanoTime();
    while (true) {
      boolean last = !process.isAlive() || System.nanoTime() - start > PATIENCE_NS;
      Matcher found = Pattern.compile(regex).matcher(err() + out());
      if (found.find()) {
        return found;
      } else if (last) {
        return fail("No '" + regex + "' from " + this);
      }
      process.waitFor(20, TimeUnit.MILLISECONDS);
    }
  }

  /** Asks it to stop. The JVM treats this signal as it does Ctrl-C, which a parent can mask. */
  public Verbena interrupt() {
    process.toHandle().destroy();
    return this;
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Files.delete(out);
    Files.delete(err);
  }

  @Override
  public String toString() {
    return "verbena " + line + "\n" + out() + err();
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
