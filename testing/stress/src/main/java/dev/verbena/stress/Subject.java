package dev.verbena.stress;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;

/**
 * A worker as the soak sees it, through all of its lives. A finding is an {@link AssertionError}.
 */
final class Subject implements AutoCloseable {
  private static final Duration HANG = Duration.ofSeconds(90);

  /** In a shorter life, the compiler and the caches are still growing. */
  private static final Duration LIFE_TO_JUDGE = Duration.ofSeconds(80);

  private final String device;
  private final int port;
  private final String role;
  private final RandomGenerator seeds;
  private final List<Sample> life = new ArrayList<>();
  private final long[] visits = new long[Worker.LAYERS.size()];
  private final long[] lastVisitNs = new long[Worker.LAYERS.size()];
  private long failures;
  private long bornNs = System.nanoTime();
  private Process process;

  Subject(String device, int port, String role, RandomGenerator seeds) throws IOException {
    this.device = device;
    this.port = port;
    this.role = role;
    this.seeds = seeds;
    Arrays.fill(lastVisitNs, System.nanoTime());
    process = start();
  }

  long pid() {
    return process.pid();
  }

  int port() {
    return port;
  }

  boolean serves() {
    return role.equals("server");
  }

  void killAndRestart() throws IOException, InterruptedException {
    require(process.isAlive(), "has crashed");
    process.destroyForcibly().waitFor();
    life.clear();
    bornNs = System.nanoTime();
    process = start();
  }

  /** Takes a sample, and checks that the process lives and that each layer gets work done. */
  void sample() throws IOException, InterruptedException {
    require(process.isAlive(), "has crashed");
    process.outputWriter().append('\n').flush();
    for (long start = System.nanoTime(); !process.inputReader().ready(); Thread.sleep(5)) {
      require(process.isAlive(), "has crashed");
      require(System.nanoTime() - start < HANG.toNanos(), "hangs");
    }
    Sample now = Sample.parse(process.inputReader().readLine());
    failures += now.failures() - (life.isEmpty() ? 0 : life.getLast().failures());
    for (int i = 0; !serves() && i < visits.length; i++) {
      long more = now.visits().get(i) - (life.isEmpty() ? 0 : life.getLast().visits().get(i));
      visits[i] += more;
      lastVisitNs[i] = more > 0 ? System.nanoTime() : lastVisitNs[i];
      require(
          System.nanoTime() - lastVisitNs[i] < HANG.toNanos(), "hangs in " + Worker.LAYERS.get(i));
    }
    life.add(now);
  }

  /**
   * Compares the least that it held in the second quarter of this life with the least in the last.
   */
  void checkGrowth() {
    int quarter = life.size() / 4;
    if (quarter < 2 || System.nanoTime() - bornNs < LIFE_TO_JUDGE.toNanos()) {
      IO.println(this + ": too short a run to judge growth");
      return;
    }
    StringJoiner report = new StringJoiner(", ", this + ": ", "");
    for (int i = 0; i < Sample.RESOURCES.size(); i++) {
      Sample.Resource resource = Sample.RESOURCES.get(i);
      long early = least(i, quarter, 2 * quarter);
      long late = least(i, 3 * quarter, life.size());
      String change = early + " to " + late + " " + resource.name();
      require(late - early <= resource.slack(), "grew from " + change);
      report.add(change);
    }
    IO.println(report);
  }

  void checkVisits() {
    IO.println(
        "%s: %s visits to %s checked; %d ended by a fault"
            .formatted(device, Arrays.toString(visits), Worker.LAYERS, failures));
    require(LongStream.of(visits).allMatch(count -> count > 0), "never got a layer to work");
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }

  @Override
  public String toString() {
    return device + " " + role;
  }

  private long least(int resource, int from, int to) {
    return life.subList(from, to).stream()
        .mapToLong(each -> each.held().get(resource))
        .min()
        .orElseThrow();
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError("The " + this + " " + otherwise);
    }
  }

  private Process start() throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-Xmx48m",
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:+DisplayVMOutputToStderr",
            "-cp",
            System.getProperty("java.class.path"),
            Worker.class.getName(),
            device,
            Integer.toString(port),
            role,
            Long.toString(seeds.nextLong()))
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }
}
