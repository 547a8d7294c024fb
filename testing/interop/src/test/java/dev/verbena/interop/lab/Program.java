package dev.verbena.interop.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A running program, with its standard output and error as one text. Closing it stops it. */
public final class Program implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final String name;
  private final Process process;
  private final StringBuilder output = new StringBuilder();
  private boolean drained;

  private Program(String name, Process process) {
    // A script's text would bury what the program printed.
    this.name = name.replaceAll("(?s)\\n.*\\n", " ... ");
    this.process = process;
  }

  static Program start(String name, List<String> command) {
    try {
      Program program =
          new Program(name, new ProcessBuilder(command).redirectErrorStream(true).start());
      Thread.ofPlatform().daemon().start(program::drain);
      return program;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns what it has printed so far. */
  public synchronized String output() {
    return output.toString();
  }

  /** Waits for output that matches, and fails if the program ends without any. */
  public synchronized MatchResult awaitOutput(String regex) throws InterruptedException {
    Pattern pattern = Pattern.compile(regex, Pattern.MULTILINE);
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      Matcher matcher = pattern.matcher(output());
      long leftNs = deadline - System.nanoTime();
      if (matcher.find()) {
        return matcher.toMatchResult();
      } else if (drained || leftNs <= 0) {
        throw failure("never printed /" + regex + "/");
      }
      TimeUnit.NANOSECONDS.timedWait(this, leftNs);
    }
  }

  /** Waits for the end, and returns the exit status. */
  public int awaitExit() throws InterruptedException {
    return awaitExit(PATIENCE);
  }

  /** As {@link #awaitExit()}, for a program that may take longer than most. */
  public synchronized int awaitExit(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!drained && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    if (!drained || !process.waitFor(PATIENCE)) {
      throw failure("did not end within " + patience.toSeconds() + " s");
    }
    return process.exitValue();
  }

  /** Waits for the end, fails unless the status is 0, and returns the output. */
  public String finish() throws InterruptedException {
    try (this) {
      int status = awaitExit();
      if (status != 0) {
        throw failure("exited with " + status);
      }
      return output();
    }
  }

  /** Returns whether a program on this machine, with one thread, sleeps or has ended. */
  boolean isIdle() {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/stat"))
          .matches("(?s).*\\) [SZ] .*");
    } catch (IOException gone) {
      return true;
    }
  }

  /** Asks the program to stop, with SIGTERM, and waits until it has. */
  @Override
  public void close() {
    // Process.destroy would also close the pipe, and lose the program's last words.
    process.toHandle().destroy();
    try {
      if (!process.waitFor(Duration.ofSeconds(10))) {
        process.destroyForcibly();
      }
    } catch (InterruptedException e) {
      process.destroyForcibly();
      Thread.currentThread().interrupt();
    }
  }

  private AssertionError failure(String what) {
    return new AssertionError("'" + name + "' " + what + ". Its output:\n" + output());
  }

  private void drain() {
    try (Reader reader = process.inputReader(UTF_8)) {
      char[] chunk = new char[4096];
      for (int count; (count = reader.read(chunk)) >= 0; ) {
        append(new String(chunk, 0, count), false);
      }
      append("", true);
    } catch (IOException e) {
      append("\n(" + e + ")", true);
    }
  }

  private synchronized void append(String text, boolean last) {
    output.append(text);
    drained = last;
    notifyAll();
  }
}
