package dev.verbena.dat;

/**
 * A line of {@code dat.conf} that is no entry.
 *
 * @param number its number, from 1
 * @param problem what is wrong with it
 */
public record BadLine(int number, String problem) {
  @Override
  public String toString() {
    return "line " + number + ": " + problem;
  }
}
