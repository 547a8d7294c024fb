package dev.verbena.benchmarks;

import dev.verbena.benchmarks.Measurement.Figure;
import dev.verbena.benchmarks.load.IdlePeers;
import dev.verbena.benchmarks.load.Load;
import dev.verbena.benchmarks.load.Load.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The speed targets on a busy host, with many threads, and from a cold start. */
final class LoadRows {
  /** Times are multiples of the usual length of a measurement, which is 0.7 s. */
  private static final double WARM_UP = 8 / 0.7;

  private static final double WARM = 2 / 0.7;
  private static final double COLD = 3 / 0.7;

  private final List<Row> rows = new ArrayList<>();
  private final Map<String, double[]> latest = new HashMap<>();

  private LoadRows() {}

  static List<Row> rows() {
    LoadRows all = new LoadRows();
    for (String device : List.of("shm", "iwarp")) {
      for (String layer : List.of("verbs", "transport", "sdp", "rds")) {
        all.addLayer(layer, device);
      }
      all.addPeers(device);
    }
    return all.rows;
  }

  private void addLayer(String layer, String device) {
    boolean shm = device.equals("shm");
    String name = layer + " on " + device + ", ";
    Measurement busy = add(name + "busy host", layer, device, Workload.ONE, false, shm ? 2 : 0.7);
    Measurement p99 = also(busy, 1);
    Measurement tcpP99 = also(load("tcp", "", Workload.ONE, false), 1);
    rows.add(
        shm
            ? Rows.judged(name + "busy host, p99", Unit.MICROSECONDS, p99, 1, tcpP99)
            : Rows.reported(name + "busy host, p99", Unit.MICROSECONDS, p99, tcpP99));
    add(name + "32 threads", layer, device, Workload.THREADS, false, shm ? 1.5 : 0.7);
    add(name + "32 threads, cold", layer, device, Workload.THREADS, true, shm ? 1 : 0.5);
    add(name + "500 virtual threads", layer, device, Workload.VIRTUAL, false, shm ? 1.2 : 0.7);
    add(name + "short connections", layer, device, Workload.CHURN, false, 0.3);
    Measurement start = load(layer, device, Workload.START, true);
    Measurement tcp = load("tcp", "", Workload.START, true);
    Measurement more =
        new Measurement(
            "verbena",
            "more CPU, " + start.task(),
            seconds ->
                Figure.of(start.probe().take(seconds).value() - tcp.probe().take(seconds).value()));
    rows.add(
        new Row.Ceiling(
            name + "CPU to the first reply, above TCP's", Unit.MILLISECONDS, more, 250));
  }

  private void addPeers(String device) {
    String name = "10,000 peers on " + device + ", ";
    Measurement peers =
        keeping("verbena", "peers on " + device, seconds -> idlePeers(device, seconds));
    rows.add(new Row.Ceiling(name + "time to connect", Unit.SECONDS, peers, 10));
    rows.add(new Row.Ceiling(name + "heap for each", Unit.KIBIBYTES, also(peers, 1), 16));
    rows.add(new Row.Ceiling(name + "idle, both ends", Unit.PERCENT, also(peers, 2), 1));
  }

  private Measurement add(
      String title, String layer, String device, Workload workload, boolean cold, double target) {
    Measurement subject = load(layer, device, workload, cold);
    rows.add(Rows.judged(title, Unit.THOUSANDS, subject, target, load("tcp", "", workload, cold)));
    return subject;
  }

  private Measurement load(String layer, String device, Workload workload, boolean cold) {
    List<String> arguments = List.of(layer, device, workload.name());
    return keeping(
        device.isEmpty() ? "TCP" : "verbena",
        arguments + (cold ? " cold" : ""),
        seconds ->
            run(
                arguments,
                workload == Workload.ONE,
                cold ? 0 : seconds * WARM_UP,
                seconds * (cold ? COLD : WARM)));
  }

  /** A run that gives several figures. */
  private interface Run {
    double[] take(double seconds) throws IOException, InterruptedException;
  }

  private Measurement keeping(String program, String task, Run run) {
    return new Measurement(
        program,
        task,
        seconds -> {
          latest.remove(task);
          double[] figures = run.take(seconds);
          latest.put(task, figures);
          return Figure.of(figures[0]);
        });
  }

  /** Another figure of a measurement's latest run. No run gives it to two rounds. */
  private Measurement also(Measurement first, int index) {
    return new Measurement(
        first.program(),
        first.task() + ", figure " + index,
        seconds -> {
          double[] figures = latest.get(first.task());
          if (figures == null || Double.isNaN(figures[index])) {
            first.probe().take(seconds);
            figures = Objects.requireNonNull(latest.get(first.task()));
          }
          double figure = figures[index];
          figures[index] = Double.NaN;
          return Figure.of(figure);
        });
  }

  private static double[] run(
      List<String> arguments, boolean busyHost, double warmUp, double seconds)
      throws IOException, InterruptedException {
    List<Child> neighbours = new ArrayList<>();
    try (Child server = Child.java(List.of(), Load.class.getName(), arguments)) {
      List<String> more = new ArrayList<>(arguments);
      Collections.addAll(
          more, server.awaitLine("ready"), Double.toString(warmUp), Double.toString(seconds));
      while (busyHost && neighbours.size() < Runtime.getRuntime().availableProcessors()) {
        neighbours.add(new Child(List.of("sh", "-c", "while :; do :; done")));
      }
      try (Child client = Child.java(List.of(), Load.class.getName(), more)) {
        client.finish();
        return client.awaitFigures();
      }
    } finally {
      for (Child neighbour : neighbours) {
        neighbour.close();
      }
    }
  }

  private static double[] idlePeers(String device, double seconds)
      throws IOException, InterruptedException {
    List<String> flags = List.of("-Xmx256m", "-XX:-UseDynamicNumberOfCompilerThreads");
    String program = IdlePeers.class.getName();
    try (Child server = Child.java(flags, program, List.of(device));
        Child client = Child.java(flags, program, List.of(device, server.awaitLine("ready")))) {
      double[] figures = Arrays.copyOf(client.awaitFigures(), 3);
      Thread.sleep((long) (seconds * WARM_UP * 500));
      figures[2] = JavaPeers.percentOfACore(server, client, seconds * WARM_UP / 2);
      return figures;
    }
  }
}
