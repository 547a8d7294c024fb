package dev.verbena.programs;

import dev.verbena.programs.workloads.Figure;
import dev.verbena.programs.workloads.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** One figure's samples from every round, on TCP and under the agent. */
record Comparison(Program program, Figure figure, List<Sample> tcp, List<Sample> agent) {
  private static final String COLUMNS = "%-14s %-32s %-5s %10s %10s %7s %13s %7s %11s%s";

  static final String HEADING =
      COLUMNS.formatted(
          "program",
          "figure",
          "unit",
          "TCP",
          "agent",
          "ratio",
          "range",
          "target",
          "MB off TCP",
          "");

  Comparison(Program program, Figure figure) {
    this(program, figure, new ArrayList<>(), new ArrayList<>());
  }

  /** Returns whether traffic that should have left TCP stayed on it in some round. */
  boolean stayedOnTcp() {
    return figure.leavesTcp() && !agent.stream().allMatch(Sample::leftTcp);
  }

  String row() {
    double[] ratios = ratios();
    return COLUMNS.formatted(
        program.title(),
        figure.title(),
        figure.unit(),
        text(median(tcp, Sample::rate), 0),
        text(median(agent, Sample::rate), 0),
        text(median(ratios), 2),
        ratios.length < 2 ? "-" : text(ratios[0], 2) + " to " + text(ratios[ratios.length - 1], 2),
        text(figure.target(), 2),
        text(median(agent, Sample::fastBytes) / 1e6, 1),
        stayedOnTcp() ? "  STAYED ON TCP" : median(ratios) < figure.target() ? "  missed" : "");
  }

  /** Returns the ratio of each round, in rising order. */
  private double[] ratios() {
    double[] ratios = new double[Math.min(tcp.size(), agent.size())];
    Arrays.setAll(ratios, i -> agent.get(i).rate() / tcp.get(i).rate());
    Arrays.sort(ratios);
    return ratios;
  }

  private static double median(List<Sample> samples, ToDoubleFunction<Sample> value) {
    return median(samples.stream().mapToDouble(value).sorted().toArray());
  }

  private static double median(double[] sorted) {
    int count = sorted.length;
    return count == 0 ? Double.NaN : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  }

  private static String text(double value, int decimals) {
    return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, "%,." + decimals + "f", value);
  }
}
