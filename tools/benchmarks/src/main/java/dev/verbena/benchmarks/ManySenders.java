package dev.verbena.benchmarks;

import dev.verbena.benchmarks.Measurement.Figure;
import dev.verbena.benchmarks.programs.Incast;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Processes that all write to one receiver on roce. A round's three figures are of one run. */
final class ManySenders {
  private static final String TOTAL = "verbena";
  private static final String SLOWEST = "the slowest";
  private static final String FASTEST = "the fastest";

  /** Shares even out over many round trips. */
  private static final int LONGER = 4;

  private final int count;
  private final Map<String, Double> unread = new HashMap<>();

  ManySenders(int count) {
    this.count = count;
  }

  Measurement total(String label) {
    return measurement(label, TOTAL);
  }

  Measurement slowest() {
    return measurement(SLOWEST, SLOWEST);
  }

  Measurement fastest() {
    return measurement(FASTEST, FASTEST);
  }

  private Measurement measurement(String label, String figure) {
    return new Measurement(
        label,
        count + " into one",
        seconds -> {
          if (!unread.containsKey(figure)) {
            DoubleSummaryStatistics rates = run(LONGER * seconds);
            unread.putAll(
                Map.of(TOTAL, rates.getSum(), SLOWEST, rates.getMin(), FASTEST, rates.getMax()));
          }
          return Figure.of(Objects.requireNonNull(unread.remove(figure)));
        });
  }

  private DoubleSummaryStatistics run(double seconds) throws IOException, InterruptedException {
    String program = Incast.class.getName();
    List<Child> senders = new ArrayList<>();
    try (Child receiver =
        Child.java(List.of(), program, NativePair.words("receive " + count + " " + seconds))) {
      List<String> arguments = List.of("send", receiver.awaitLine("ready"));
      while (senders.size() < count) {
        senders.add(Child.java(List.of(), program, arguments));
        senders.getLast().awaitLine("ready");
      }
      receiver.finish();
      return Arrays.stream(receiver.awaitFigures()).summaryStatistics();
    } finally {
      for (Child sender : senders) {
        sender.close();
      }
    }
  }
}
