package dev.verbena.benchmarks.programs;

import java.io.IOException;
import java.io.OutputStream;

/** What the programs share: a warm-up like that of {@code verbena bench}, and their two lines. */
final class Harness {
  private static final double WARM_UP_SECONDS = 0.9;
  private static final int WARM_UP_ROUNDS = 30;

  /** Something to time. */
  interface Step {
    void run() throws IOException;
  }

  private Harness() {}

  /** Returns how often a step runs in a second, counting a last step that waits for its effects. */
  static double perSecond(Step step, Step settle, double seconds) throws IOException {
    for (int i = 0; i < WARM_UP_ROUNDS; i++) {
      round(step, settle, WARM_UP_SECONDS / WARM_UP_ROUNDS);
    }
    return round(step, settle, seconds);
  }

  static void printFigure(double figure) {
    System.out.println("figure " + figure);
  }

  /** Says how to reach this program, which from now on ends when its parent does. */
  static void ready(Object how) {
    Thread.ofPlatform().daemon().start(Harness::exitWithParent);
    System.out.println("ready " + how);
  }

  private static double round(Step step, Step settle, double seconds) throws IOException {
    long start = System.nanoTime();
    long lengthNs = (long) (seconds * 1e9);
    long steps = 0;
    do {
      step.run();
      steps++;
    } while (System.nanoTime() - start < lengthNs);
    settle.run();
    return (double) steps * 1e9 / (double) (System.nanoTime() - start);
  }

  private static void exitWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException _) {
      // A broken pipe says the same as a closed one.
    }
    System.exit(0);
  }
}
