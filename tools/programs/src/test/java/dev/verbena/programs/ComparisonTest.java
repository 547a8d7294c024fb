package dev.verbena.programs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.programs.workloads.Figure;
import dev.verbena.programs.workloads.Sample;
import org.junit.jupiter.api.Test;

final class ComparisonTest {
  private final Figure figure = Figure.operations("calls", 1).atLeast(1.2);
  private final Comparison comparison = new Comparison(Program.GRPC, figure);

  @Test
  void theRatioIsTheMedianOfTheRoundsOwn() {
    round(100, 90, 2_000_000);
    round(200, 220, 2_000_000);
    round(50, 150, 2_000_000);
    assertEquals(
        "grpc calls 1/s 100 150 1.10 0.90 to 3.00 1.20 2.0 missed",
        comparison.row().replaceAll(" +", " "));
  }

  @Test
  void oneRoundOnTcpFailsTheFigure() {
    round(100, 200, 500_000);
    assertFalse(comparison.stayedOnTcp());
    round(100, 200, 499_999);
    assertTrue(comparison.stayedOnTcp());
  }

  private void round(double onTcp, double underTheAgent, long fastBytes) {
    comparison.tcp().add(new Sample(figure, onTcp, 1_000_000, 0));
    comparison.agent().add(new Sample(figure, underTheAgent, 1_000_000, fastBytes));
  }
}
