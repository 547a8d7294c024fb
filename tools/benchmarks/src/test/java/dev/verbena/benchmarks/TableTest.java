package dev.verbena.benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.benchmarks.Measurement.Figure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TableTest {
  private final List<String> order = new ArrayList<>();

  @Test
  void theRatioIsTheMedianOfEachRoundsRatioAndNotTheRatioOfMedians() throws InterruptedException {
    Row row = ratio(Unit.GIGABYTES, 1, giving("us", 10, 20, 30), giving("them", 40, 10, 25));
    assertEquals(
        "| row | 20.0 GB/s | them 25.0 GB/s | 1.20 (0.25-2.00) | at least 1.0 | met |",
        line(row, 3));
  }

  @Test
  void aBandwidthIsJudgedAgainstTheFastestPeer() throws InterruptedException {
    Row row = ratio(Unit.GIGABYTES, 0.95, giving("us", 9), giving("slow", 3), giving("fast", 10));
    assertTrue(line(row, 1).endsWith("| 0.90 (0.90-0.90) | at least 0.95 | **missed** |"));
  }

  @ParameterizedTest
  @CsvSource({"1.2, met", "1.1, **missed**"})
  void aLatencyIsJudgedAgainstTheQuickestPeer(double target, String verdict)
      throws InterruptedException {
    Row row =
        ratio(Unit.MICROSECONDS, target, giving("us", 2.3), giving("slow", 8), giving("quick", 2));
    assertTrue(
        line(row, 1).endsWith("| 1.15 (1.15-1.15) | at most " + target + " | " + verdict + " |"));
  }

  @Test
  void aPeerThatFailsOnceLeavesTheRowUnjudgedAndSaysWhy() throws InterruptedException {
    Row row =
        ratio(
            Unit.MESSAGES,
            1,
            giving("us", 9, 9, 9),
            giving("one", 1, 1, 1),
            giving("other", 1, -1, 1));
    String table = table(List.of(row), 3);
    assertTrue(
        table.contains("| not measured |") && table.contains("other (task): it broke"), table);
  }

  @Test
  void allocationIsThatOfTheWorstTest() throws InterruptedException {
    Measurement clean = new Measurement("a", "task", _ -> new Figure(1, 0));
    Measurement leaky = new Measurement("b", "task", _ -> new Figure(1, 16));
    assertTrue(line(new Row.Allocation("row", List.of(clean)), 1).endsWith("| met |"));
    assertTrue(
        line(new Row.Allocation("row", List.of(clean, leaky)), 1).matches(".*16.0 B/op.*missed.*"));
  }

  @Test
  void aCeilingMustNotBeReached() throws InterruptedException {
    assertTrue(
        line(new Row.Ceiling("row", Unit.PERCENT, giving("us", 0.2, 1.4), 1), 2)
            .endsWith("| met |"));
    assertTrue(
        line(new Row.Ceiling("row", Unit.PERCENT, giving("us", 1), 1), 1).contains("missed"));
  }

  @Test
  void rowsShareAMeasurementAndRoundsAlternateInDirection() throws InterruptedException {
    Measurement peer = giving("peer", 1, 1);
    table(
        List.of(
            ratio(Unit.MESSAGES, 1, giving("a", 1, 1), peer),
            ratio(Unit.MESSAGES, 1, giving("b", 1, 1), peer)),
        2);
    assertEquals(List.of("a", "peer", "b", "b", "peer", "a"), order);
  }

  /** A negative figure stands for a run that fails. */
  private Measurement giving(String name, double... figures) {
    AtomicInteger round = new AtomicInteger();
    return new Measurement(
        name,
        "task",
        _ -> {
          order.add(name);
          double figure = figures[round.getAndIncrement()];
          if (figure < 0) {
            throw new IOException("it broke");
          }
          return Figure.of(figure);
        });
  }

  private static Row ratio(Unit unit, double target, Measurement subject, Measurement... peers) {
    return new Row.Ratio("row", unit, subject, List.of(peers), OptionalDouble.of(target));
  }

  private static String table(List<Row> rows, int rounds) throws InterruptedException {
    return Table.of(rows, Results.take(Row.measurements(rows), rounds, 0, false));
  }

  private static String line(Row row, int rounds) throws InterruptedException {
    return table(List.of(row), rounds).lines().toList().get(2);
  }
}
