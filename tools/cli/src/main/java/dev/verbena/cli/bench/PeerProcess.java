package dev.verbena.cli.bench;

import dev.verbena.core.RdmaException;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A second JVM that serves the tests, and never outlives this one. */
final class PeerProcess implements AutoCloseable {
  /** Enough for a JVM in an emulated machine. */
  private static final Duration TIME_TO_START = Duration.ofMinutes(3);

  private static final int MOST_OUTPUT = 4096;

  private final List<String> launcher;
  private final Process process;
  private final InetAddress address;
  private final CompletableFuture<Integer> port = new CompletableFuture<>();
  private final StringBuilder output = new StringBuilder();
  private final Thread reader;

  /** The launcher, such as {@code ssh HOST}, is empty for a peer on this host. */
  PeerProcess(
      List<String> launcher, String device, InetAddress address, Map<String, String> settings) {
    this.address = address;
    this.launcher = launcher;
    List<String> command = new ArrayList<>(launcher);
    command.addAll(javaCommand());
    command.addAll(List.of(device, address.getHostAddress()));
    settings.forEach((name, value) -> command.addAll(List.of(name, value)));
    try {
      process = new ProcessBuilder(command).redirectErrorStream(true).start();
    } catch (IOException e) {
      throw notStarted(e.toString());
    }
    reader = Thread.ofPlatform().daemon().name("peer-output").start(this::readOutput);
  }

  /** Waits until the peer listens, and returns where. */
  InetSocketAddress awaitAddress() throws InterruptedException {
    try {
      return new InetSocketAddress(address, port.get(TIME_TO_START.toSeconds(), TimeUnit.SECONDS));
    } catch (ExecutionException _) {
      throw notStarted("it ended. " + lastWords());
    } catch (TimeoutException _) {
      throw notStarted("it was not listening after " + TIME_TO_START.toSeconds() + " seconds");
    }
  }

  /** Gives a failing peer a moment to end, and returns what it printed. */
  String lastWords() throws InterruptedException {
    reader.join(Duration.ofSeconds(1));
    synchronized (output) {
      return output.toString().strip();
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join();
  }

  private void readOutput() {
    try (BufferedReader lines = process.inputReader()) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.startsWith(PeerMain.READY)) {
          port.complete(Integer.valueOf(line.substring(PeerMain.READY.length())));
        } else {
          keep(line);
        }
      }
    } catch (IOException e) {
      keep(e.toString());
    }
    port.completeExceptionally(new EOFException());
  }

  private void keep(String line) {
    synchronized (output) {
      if (output.length() < MOST_OUTPUT) {
        output.append(line).append('\n');
      }
    }
  }

  /** The peer gets this JVM's tuning flags, but no agent, whose port or file it would fight for. */
  private static List<String> javaCommand() {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> flag.startsWith("-X") || flag.startsWith("-D"))
        .forEach(command::add);
    String path = System.getProperty("jdk.module.path", System.getProperty("java.class.path"));
    command.addAll(List.of("-cp", path, PeerMain.class.getName()));
    return command;
  }

  private RdmaException notStarted(String why) {
    return new RdmaException(
        RdmaException.Reason.SYSTEM_ERROR,
        "The second process did not start: " + why,
        launcher.isEmpty()
            ? "Start the two ends yourself, with --listen and --connect."
            : "Check that '%s' needs no password, and that the JDK and verbena have the same paths there."
                .formatted(String.join(" ", launcher)));
  }
}
