package dev.verbena.programs.workloads;

/**
 * One thing that is measured.
 *
 * @param inBytes whether it is MB a second, and not operations
 * @param target the least that the agent should reach, in times TCP
 * @param leavesTcp whether the run fails if the agent leaves its traffic on TCP
 */
public record Figure(String name, int threads, boolean inBytes, double target, boolean leavesTcp) {
  static final double NEVER_SLOWER = 0.95;

  public static Figure operations(String name, int threads) {
    return new Figure(name, threads, false, NEVER_SLOWER, true);
  }

  public static Figure bytes(String name) {
    return new Figure(name, 1, true, NEVER_SLOWER, true);
  }

  public Figure atLeast(double timesTcp) {
    return new Figure(name, threads, inBytes, timesTcp, leavesTcp);
  }

  public Figure mayStayOnTcp() {
    return new Figure(name, threads, inBytes, target, false);
  }

  public String title() {
    return threads == 1 ? name : name + ", " + threads + " threads";
  }

  public String unit() {
    return inBytes ? "MB/s" : "1/s";
  }

  Figure inFirst(int seconds) {
    return new Figure(name + ", first " + seconds + " s", threads, inBytes, NEVER_SLOWER, false);
  }
}
