package dev.verbena.programs.workloads;

import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One measurement, which a client prints as a line.
 *
 * @param payload the bytes of data that the operations moved
 * @param fastBytes what the agent carried off TCP meanwhile, with the program's own headers
 */
public record Sample(Figure figure, double rate, long payload, long fastBytes) {
  private static final String MARK = "sample";

  public static Optional<Sample> parse(String line) {
    String[] fields = line.split("\t", -1);
    if (!fields[0].equals(MARK)) {
      return Optional.empty();
    }
    Figure figure =
        new Figure(
            fields[1],
            Integer.parseInt(fields[2]),
            Boolean.parseBoolean(fields[3]),
            Double.parseDouble(fields[4]),
            Boolean.parseBoolean(fields[5]));
    return Optional.of(
        new Sample(
            figure,
            Double.parseDouble(fields[6]),
            Long.parseLong(fields[7]),
            Long.parseLong(fields[8])));
  }

  /**
   * Returns whether the agent carried half as much as the payload. A tenth will do for bulk data,
   * since what a slow reader's ring cannot hold goes over TCP.
   */
  public boolean leftTcp() {
    return fastBytes > 0 && fastBytes >= payload / (figure.inBytes() ? 10 : 2);
  }

  String line() {
    return Stream.of(
            MARK,
            figure.name(),
            figure.threads(),
            figure.inBytes(),
            figure.target(),
            figure.leavesTcp(),
            rate,
            payload,
            fastBytes)
        .map(String::valueOf)
        .collect(Collectors.joining("\t"));
  }
}
