package dev.verbena.programs;

import dev.verbena.programs.workloads.Figure;
import dev.verbena.programs.workloads.Sample;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Runs each program on TCP and under the agent in turn, and prints the medians. */
public final class Main {
  private static final String USAGE =
      """
      Usage: tools/programs/run [OPTION...] [h2|jetty|grpc|kafka|spark|spark-cluster...]
        --rounds N        pairs of runs, each in new JVMs (3)
        --seconds N       for each figure (5)
        --first N         for the figure that starts cold; 0 leaves it out (10)
        --only tcp|agent  one side alone
      With no program named, it runs all. spark-cluster needs root.\
      """;

  private final List<Program> programs = new ArrayList<>();
  private List<String> sides = List.of("tcp", "agent");
  private int rounds = 3;
  private int seconds = 5;
  private int firstSeconds = 10;

  private Main(Iterator<String> arguments) {
    while (arguments.hasNext()) {
      String word = arguments.next();
      switch (word) {
        case "--rounds" -> rounds = number(word, arguments, 1);
        case "--seconds" -> seconds = number(word, arguments, 1);
        case "--first" -> firstSeconds = number(word, arguments, 0);
        case "--only" -> {
          String side = arguments.hasNext() ? arguments.next() : "";
          require(side.equals("tcp") || side.equals("agent"), "--only takes tcp or agent.");
          sides = List.of(side);
        }
        default ->
            programs.add(
                Stream.of(Program.values())
                    .filter(program -> program.title().equals(word))
                    .findAny()
                    .orElseThrow(
                        () -> new IllegalArgumentException("No program or option is " + word)));
      }
    }
    if (programs.isEmpty()) {
      programs.addAll(List.of(Program.values()));
    }
  }

  /** Exits with 1 if a program fails, gives a wrong result or stays on TCP where it should not. */
  public static void main(String[] arguments) throws InterruptedException {
    if (List.of(arguments).contains("--help")) {
      IO.println(USAGE);
      return;
    }
    Main main;
    try {
      main = new Main(List.of(arguments).iterator());
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n" + USAGE);
      System.exit(2);
      return;
    }
    System.exit(main.compareAll() ? 0 : 1);
  }

  /** Returns the folder of this module. */
  static Path folder() {
    return Path.of(System.getProperty("verbena.programs", "")).toAbsolutePath();
  }

  private boolean compareAll() throws InterruptedException {
    boolean passed = true;
    IO.println(Comparison.HEADING);
    for (Program program : programs) {
      try {
        for (Comparison comparison : compare(program)) {
          IO.println(comparison.row());
          passed &= !comparison.stayedOnTcp();
        }
      } catch (IOException e) {
        System.err.println(program.title() + " failed: " + e.getMessage());
        passed = false;
      }
    }
    return passed;
  }

  private List<Comparison> compare(Program program) throws IOException, InterruptedException {
    Path agent = Path.of(Objects.requireNonNull(System.getProperty("verbena.agent")));
    Map<Figure, Comparison> comparisons = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      for (String side : round % 2 == 0 ? sides : sides.reversed()) {
        System.err.printf("%s, round %d of %d: %s%n", program.title(), round + 1, rounds, side);
        boolean onTcp = side.equals("tcp");
        Path logs = folder().resolve("target/logs/" + program.title() + "-" + side);
        try (Run run = new Run(logs, onTcp ? null : agent, firstSeconds, seconds)) {
          for (Sample sample : program.measure(run)) {
            Comparison comparison =
                comparisons.computeIfAbsent(sample.figure(), key -> new Comparison(program, key));
            (onTcp ? comparison.tcp() : comparison.agent()).add(sample);
          }
        }
      }
    }
    return List.copyOf(comparisons.values());
  }

  private static int number(String option, Iterator<String> arguments, int least) {
    String text = arguments.hasNext() ? arguments.next() : "";
    require(
        text.matches("\\d{1,6}") && Integer.parseInt(text) >= least,
        option + " takes a number from " + least + ".");
    return Integer.parseInt(text);
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
