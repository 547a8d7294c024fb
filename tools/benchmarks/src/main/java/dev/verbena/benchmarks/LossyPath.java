package dev.verbena.benchmarks;

import dev.verbena.benchmarks.Measurement.Figure;
import dev.verbena.benchmarks.programs.Cc;
import dev.verbena.benchmarks.programs.SocketStream;
import java.io.IOException;
import java.util.List;

/** A path with an MTU of 1500 between two network namespaces, with a delay and a loss each way. */
record LossyPath(int delayMs, String lossPercent) {
  // From the range that RFC 2544 keeps for benchmarks. They exist only in the two namespaces.
  private static final String CLIENT = "198.18.0.1";
  private static final String SERVER = "198.18.0.2";

  /** A measurement must span many round trips. */
  private static final int LONGER = 5;

  private interface Test {
    Figure run(TwoEnds ends, double seconds) throws IOException, InterruptedException;
  }

  Measurement roce(String operation) {
    String device = "--device roce";
    return measurement(
        "verbena",
        operation,
        (ends, seconds) ->
            ends.bench(operation + " --size 1MiB --depth 16", device, device, seconds));
  }

  /** One stream, with the host's own congestion control and buffer sizes. */
  Measurement tcp() {
    return measurement(
        "TCP", "stream", (ends, seconds) -> ends.program(SocketStream.class, SERVER, seconds));
  }

  @Override
  public String toString() {
    return delayMs + " ms and " + lossPercent + "% lost each way";
  }

  private Measurement measurement(String program, String task, Test test) {
    return new Measurement(program, task + ", " + this, seconds -> run(test, LONGER * seconds));
  }

  private Figure run(Test test, double seconds) throws IOException, InterruptedException {
    List<String> command =
        List.of(
            Cc.compile("lossy_path.c").toString(),
            Integer.toString(delayMs),
            Double.toString(Double.parseDouble(lossPercent) / 100),
            CLIENT,
            SERVER);
    try (Child relay = new Child(command)) {
      List<String> namespaces = NativePair.words(relay.awaitLine("ready"));
      String enter = "nsenter --net=";
      return test.run(
          new TwoEnds(
              SERVER,
              Child.jvm(NativePair.words(enter + namespaces.get(1)), List.of()),
              Child.jvm(NativePair.words(enter + namespaces.get(0)), List.of())),
          seconds);
    }
  }
}
