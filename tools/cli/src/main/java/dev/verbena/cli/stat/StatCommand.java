package dev.verbena.cli.stat;

import dev.verbena.cli.support.Json;
import dev.verbena.cli.support.Progress;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import javax.management.JMException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints what another process's devices do, again and again. */
@Command(
    name = "stat",
    sortOptions = false,
    description = "Show a running process's connections, rates, queues and errors.")
public final class StatCommand implements Callable<Integer> {
  private static final String ROW = "%-30s %-12s %10s %9s %9s %11s %11s %7s %7s %6s%n";
  private static final String CLEAR_SCREEN = "\033[H\033[J";
  private static final int MOST_SECONDS = 86_400;

  @Parameters(
      arity = "0..1",
      paramLabel = "PID",
      description = "The process. Leave it out to see the choices.")
  @Nullable Long pid;

  @Option(
      names = "--interval",
      paramLabel = "S",
      description = "Seconds between reports. The default is 1.")
  double interval = 1;

  @Option(
      names = "--count",
      paramLabel = "N",
      description = "Reports to print. The default is until it ends, or Ctrl-C.")
  long count = Long.MAX_VALUE;

  @Option(
      names = "--json",
      description = "Print one JSON object for each device, queue pair and socket.")
  boolean json;

  @Override
  public Integer call() throws JMException {
    if (pid == null) {
      throw new UsageException("Give a process id. " + Subject.choices());
    }
    UsageException.require(
        interval > 0 && interval <= MOST_SECONDS,
        "--interval must be above 0 and at most " + MOST_SECONDS);
    UsageException.require(count >= 1, "--count must be at least 1");
    try (Subject subject = new Subject(pid)) {
      watch(subject);
    } catch (InterruptedException _) {
      // Ctrl-C is how a run with no count ends.
    } catch (IOException e) {
      explainSilence(pid, e);
    }
    return 0;
  }

  private void watch(Subject subject) throws IOException, JMException, InterruptedException {
    List<Reading> last = subject.read();
    for (long i = 0; i < count && !System.out.checkError(); i++) {
      Map<String, Reading> before =
          last.stream().collect(Collectors.toMap(Reading::key, each -> each));
      long beforeNs = System.nanoTime();
      Thread.sleep(Duration.ofNanos((long) (interval * 1e9)));
      last = subject.read();
      List<AgentSocket> sockets = subject.sockets();
      if (!last.isEmpty() || !subject.hasAgent()) {
        printHeading(last.isEmpty());
      }
      for (Reading now : last) {
        Reading earlier =
            before.getOrDefault(
                now.key(), new Reading(now.key(), now.device(), Map.of(), beforeNs));
        System.out.print(json ? object(now, earlier) + "\n" : row(now, earlier));
      }
      if (json) {
        sockets.forEach(socket -> System.out.println(socket.object()));
      } else if (subject.hasAgent()) {
        System.out.print(AgentSocket.HEADING);
        sockets.forEach(socket -> System.out.print(socket.row()));
      }
    }
  }

  private void printHeading(boolean empty) {
    if (empty) {
      System.err.println("Process " + pid + " has no device open, or has -Dverbena.jmx=false.");
    } else if (!json) {
      System.out.print(Progress.isTerminal() && count > 1 ? CLEAR_SCREEN : "\n");
      System.out.printf(
          ROW,
          "device / peer",
          "state",
          "op/s",
          "out MB/s",
          "in MB/s",
          "send queue",
          "receives",
          "resent",
          "dropped",
          "errors");
    }
  }

  private static String row(Reading now, Reading before) {
    boolean device = now.isDevice();
    String failure = now.text("Failure");
    return ROW.formatted(
            device ? now.device() : "  #" + now.text("Id") + " " + now.text("Peer"),
            now.text("State").toLowerCase(Locale.ROOT),
            Math.round(now.operationsSince(before)),
            String.format(Locale.ROOT, "%.1f", now.bytesOutSince(before) / 1e6),
            String.format(Locale.ROOT, "%.1f", now.bytesInSince(before) / 1e6),
            device ? "" : now.text("SendsQueued") + "/" + now.text("SendDepth"),
            device ? "" : now.text("ReceivesQueued") + "/" + now.text("ReceiveDepth"),
            now.number("PacketsResent"),
            device ? now.text("PacketsDropped") : "",
            now.number("Failures"))
        + (failure.isEmpty() ? "" : "    " + failure + "\n");
  }

  private static Json object(Reading now, Reading before) {
    Json object =
        new Json()
            .put("kind", now.isDevice() ? "device" : "queue_pair")
            .put("device", now.device())
            .put("ops_per_s", now.operationsSince(before))
            .put("out_bytes_per_s", now.bytesOutSince(before))
            .put("in_bytes_per_s", now.bytesInSince(before));
    now.values()
        .forEach(
            (name, value) ->
                object.put(name.replaceAll("\\B([A-Z])", "_$1").toLowerCase(Locale.ROOT), value));
    return object;
  }

  private static void explainSilence(long pid, IOException cause) {
    boolean alive =
        ProcessHandle.of(pid)
            .map(
                process ->
                    process
                        .onExit()
                        .completeOnTimeout(process, 5, TimeUnit.SECONDS)
                        .join()
                        .isAlive())
            .orElse(false);
    if (alive) {
      throw new RdmaException(
          Reason.TIMED_OUT,
          "Process " + pid + " no longer answers: " + cause.getMessage(),
          "Check that it is not stopped or out of memory.");
    }
    System.err.println("Process " + pid + " has ended.");
  }
}
